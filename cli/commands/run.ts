import { Option, type Command } from "commander";
import type { HubClient } from "../../common/connect.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { isServed, type RunView } from "../../protocol/views.ts";
import { startNodeAdvice } from "../describe.ts";
import { conclude, detach, follow } from "../follow.ts";
import { another, json, priority, wholeNumber } from "../options.ts";
import { fetchAfterRun, sendHead } from "../repository/exchange.ts";
import { prepareSubmission, type Submission, type SubmissionFlags } from "../submission.ts";
import { hintsFrom, ListMemory } from "../task-list/memory.ts";
import { countPlan, describePlan, planOf } from "../task-list/plan.ts";
import { printResult, say } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

interface Flags extends SubmissionFlags {
  priority?: number;
  key?: string;
  detach?: boolean;
  dryRun?: boolean;
  fresh?: boolean;
}

export function define(command: Command): void {
  command
    .description("turn a requirement or a task list into a tested branch, or run a workflow")
    .argument("[requirement]", "what to build or change, in quotes")
    .option("--tasks <file>", "a task list: Markdown, YAML or JSON")
    .addOption(
      new Option("--split <by>", "what the tasks of a Markdown file are, where that is unclear").choices([
        "list",
        "headings",
      ]),
    )
    .option("--fresh", "use nothing from earlier runs of this task list")
    .option("--dry-run", "show the plan, and submit nothing")
    .option("--workflow <name-or-file>", "run this workflow in place of the built-in one")
    .option("--input <json>", "the workflow's inputs", json)
    .option("--repo <dir>", "the repository (default: this folder's)")
    .option("--test <command>", "the test command (default: from spokes.yaml, else the manifest)")
    .option("--setup <command>", 'what prepares a fresh checkout; "" for nothing')
    .option("--report <glob>", "report files that the test command writes; repeatable", another)
    .option("--known-failure <test>", "a test that may fail; repeatable", another)
    .option(
      "--max-fixes <number>",
      "how often failing work goes back to the agent (default: 3)",
      wholeNumber(0, limits.fixes),
    )
    .option("--priority <number>", "higher goes first (default: 0)", priority)
    .option("--key <key>", "the same key and content gives the same run")
    .option("--detach", "return once the run is stored")
    .action(async (requirement: string | undefined, flags: Flags) => {
      const submission = await prepareSubmission(requirement, flags);
      const { list, source } = submission;
      const memory = list && source && (await ListMemory.open(source, flags.tasks!));
      await (flags.dryRun
        ? showPlan(command, submission, flags, memory)
        : withHub((hub) => run(command, hub, submission, flags, memory)));
    });
}

async function showPlan(
  command: Command,
  { list, input, chosen }: Submission,
  { fresh }: Flags,
  memory?: ListMemory,
): Promise<void> {
  if (!list) {
    const text = `It would call: ${chosen.capabilities.join(", ")}. Any items are known only once the planner has run.`;
    return printResult(command, { input, capabilities: chosen.capabilities }, () => text);
  }
  const plan = planOf(
    list,
    memory && !memory.isEmpty && !fresh ? await withHub((hub) => memory.recall(hub, list)) : undefined,
  );
  printResult(command, plan, () => describePlan(plan));
}

async function run(
  command: Command,
  hub: HubClient,
  submission: Submission,
  flags: Flags,
  memory?: ListMemory,
): Promise<void> {
  const started = await start(hub, submission, flags, memory);
  say(`Run ${started.id}`);
  await warnOfMissingNodes(hub, submission, started);
  if (flags.detach) return detach(command, started);
  const ended = await follow(command, hub, started);
  await fetchAfterRun(hub, ended, submission.source?.repository.root);
  conclude(command, ended);
}

async function start(
  hub: HubClient,
  { chosen, input, source, list }: Submission,
  flags: Flags,
  memory?: ListMemory,
): Promise<RunView> {
  const earlier = list && !flags.fresh ? await memory?.recall(hub, list) : undefined;
  if (earlier?.open && !(earlier.open.isSame && flags.key)) {
    const { id } = earlier.open.run;
    const advice = `Follow it with \`spokes wait ${id}\`, or \`spokes cancel ${id}\` and run the list again: finished items are kept.`;
    throw new SpokesError(
      "conflict",
      `Run ${id} of this list is still going, and its items would be paid for twice. ${advice}`,
    );
  }
  if (list) say(`${list.title}: ${countPlan(planOf(list, earlier))}.`);
  if (source) await sendHead(hub, source.repository, source.repo);
  const hints = list && earlier && chosen.declares("carried") ? hintsFrom(earlier, list) : undefined;
  const key = flags.key ?? (earlier && memory?.keyFor([input, flags.priority, list?.title]));
  const started = await hub.start({
    workflow: chosen.workflow,
    input,
    hints,
    title: list?.title,
    priority: flags.priority,
    key,
  });
  if (list) await memory?.remember(started.id, list);
  return started;
}

/** Someone who queues work and leaves should hear now of a step that would wait all night. */
async function warnOfMissingNodes(hub: HubClient, { chosen, list }: Submission, run: RunView): Promise<void> {
  if (run.ended_at !== undefined) return;
  const nodes = await hub.nodes();
  const told = new Set(run.waiting.map(({ capability }) => capability));
  // A list needs no planner, and the tester that is named for one of its capabilities has both.
  for (const unneeded of [list && "plan", "integrate_commits"]) told.add(unneeded ?? "");
  for (const capability of chosen.capabilities.filter((each) => !told.has(each) && !isServed(nodes, each))) {
    say(`No online node offers "${capability}", so the run will wait there. ${startNodeAdvice(capability)}.`);
  }
}
