// Tasks and runs as text for people.
import { describeCost } from "../common/cost.ts";
import { remarksOn } from "../common/remarks.ts";
import { headline, plural } from "../common/text.ts";
import type { GateFacts } from "../protocol/capabilities.ts";
import type { AttemptView, ItemView, RunSummary, RunView, TaskView, Waiting, WorkView } from "../protocol/views.ts";
import { table } from "./table.ts";

const NODE_FOR: Record<string, string> = {
  generate_code: "codebuddy",
  review_code: "codebuddy",
  run_tests: "tester",
  integrate_commits: "tester",
  plan: "planner",
  summarise_run: "summariser",
  summarise_document: "summariser --model-url URL --model NAME",
};

export function startNodeAdvice(capability: string): string {
  const kind = Object.hasOwn(NODE_FOR, capability)
    ? NODE_FOR[capability]
    : `exec --capability ${capability} --command CMD`;
  return `Start one with \`spokes node ${kind}\``;
}

function remedy({ reason, capability, task_id, message }: Waiting): string {
  switch (reason) {
    case "no_node":
      if (!message.startsWith("No online node"))
        return "Restart that node once this is mended, or wait: it is tried again every few minutes.";
      return `${startNodeAdvice(capability)}; the work stays queued.`;
    case "input":
      return `Reply with \`spokes answer ${task_id} TEXT\`.`;
    case "unknown_outcome":
      return `Check what it did, then \`spokes retry ${task_id}\` or \`spokes cancel ${task_id}\`.`;
    default:
      return `It goes on by itself afterwards. ${startNodeAdvice(capability)} to go on sooner.`;
  }
}

/** One line for each cause, however many tasks share it. */
export function describeWaiting(waiting: Waiting[]): string[] {
  return [...new Set(waiting.map((each) => `Waiting (${each.reason}): ${each.message} ${remedy(each)}`))];
}

export function describeTests({ tests }: RunSummary): string {
  if (!tests) return "";
  const { passed, failed, skipped } = tests;
  return passed + failed + skipped === 0
    ? "judged by exit code"
    : `${passed} passed, ${failed} failed, ${skipped} skipped`;
}

function indented(text: string): string {
  return `  ${text.trim().replaceAll("\n", "\n    ")}`;
}

export function factsOf({ output }: ItemView): GateFacts | undefined {
  return (output?.gate ?? undefined) as GateFacts | undefined;
}

export function remarksOf(item: ItemView): string[] {
  const facts = factsOf(item);
  return [
    ...(item.accepted_by
      ? [
          `${item.items.length > 1 ? "An item was" : "It was"} held by the gate, and accepted by a person: ${item.accepted_by}.`,
        ]
      : []),
    ...(facts?.flaky ? remarksOn(facts) : []),
  ];
}

function describeRun(run: RunView): string[] {
  const facts = [
    ["branch", run.branch ?? ""],
    ["commit", run.commit ?? ""],
    ["tests", describeTests(run)],
    ["fixes", run.commit || run.fix_rounds > 0 ? plural(run.fix_rounds, "round") : ""],
    ["cost", describeCost(run.cost)],
  ];
  const items = run.items.map((item) => [item.status, headline(item.title, 50), item.branch ?? "", item.id ?? ""]);
  const { record, commit: _commit, tests: _tests, fix_rounds: _rounds, ...outputs } = run.output ?? {};
  return [
    `${run.status}: ${run.title} (${run.id})`,
    ...run.reasons.map(indented),
    ...remarksOf(run).map(indented),
    table(
      facts.filter(([, value]) => value),
      "  ",
    ),
    ...(items.length > 1 ? ["Items:", table(items, "  ")] : []),
    ...(run.workflow !== "requirement" && Object.keys(outputs).length > 0
      ? [`Output: ${JSON.stringify(outputs, null, 2)}`]
      : []),
    ...(record ? [`Read the record with \`spokes show ${run.id} --record\`.`] : []),
    ...(run.status === "failed" || run.status === "needs_review" || items.length > 1
      ? [`\`spokes report ${run.id}\` says what became of each item, and what to do next.`]
      : []),
  ];
}

export function describeOutput({ output }: TaskView): string {
  return typeof output === "string" ? output.replace(/\n$/, "") : JSON.stringify(output, null, 2);
}

function describeTask(task: TaskView): string[] {
  return [`${task.status}: ${task.capability} (${task.id})`, ...(task.error ? [indented(task.error.message)] : [])];
}

export function describeWork(work: WorkView): string {
  return [...(work.kind === "run" ? describeRun(work) : describeTask(work)), ...describeWaiting(work.waiting)].join(
    "\n",
  );
}

function attemptCells({ node_id, status, started_at, ended_at, error }: AttemptView): string[] {
  return [
    status,
    node_id,
    ended_at === undefined ? "" : `${((ended_at - started_at) / 1000).toFixed(1)} s`,
    headline(error?.message ?? "", 80),
  ];
}

/** Every attempt of every task. */
export function describeDetail(work: WorkView): string {
  if (work.kind === "task") {
    const attempts =
      work.attempts.length > 0
        ? ["Attempts:", table(work.attempts.map(attemptCells), "  "), `Cost: ${describeCost(work.cost)}`]
        : [];
    return [...attempts, ...(work.status === "succeeded" ? [`Output: ${describeOutput(work)}`] : [])].join("\n");
  }
  const rows = work.tasks.flatMap(({ id, step, status, attempts, superseded }) => {
    const named = [id, superseded ? `${step} (replaced)` : step];
    const isBetweenAttempts = status === "queued" || status === "waiting" || attempts.length === 0;
    return [
      ...attempts.map((attempt) => [...named, ...attemptCells(attempt)]),
      ...(isBetweenAttempts ? [[...named, status, "", "", ""]] : []),
    ];
  });
  return rows.length > 0 ? `Tasks (\`spokes logs --output ID\` prints what one wrote):\n${table(rows, "  ")}` : "";
}
