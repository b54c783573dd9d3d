// Records as clients see them.
import { z } from "zod";
import type { Payload, Reply } from "../../protocol/messages.ts";
import { addUsage, commitId, repoRef } from "../../protocol/values.ts";
import type * as view from "../../protocol/views.ts";
import { isOpen, rootIdOf, runIdOf, wasTurnedAway, type Attempt, type Run, type Task, type Unit } from "./records.ts";
import { obstacleTo } from "./routing.ts";
import type { State } from "./state.ts";
import { outputOf } from "./tasks.ts";
import { itemTitle } from "./workflow/items.ts";
import { unitsByLane, workflowOf } from "./workflow/tree.ts";

/** The outputs of a workflow that become fields of its run. */
const liftedOutputs = z.object({
  commit: commitId.nullable().catch(null),
  fix_rounds: z.number().catch(0),
  accepted_by: z.string().nullable().catch(null),
  tests: z.object({ passed: z.number(), failed: z.number(), skipped: z.number() }).nullable().catch(null),
});

/** The output `left_out`: items that passed, but are not in the run's commit. */
const leftOut = z.array(z.object({ index: z.number(), reason: z.string() })).catch([]);

function waitingOf(state: State, task: Task): view.Waiting | undefined {
  const attempt = task.attempts.at(-1);
  let cause: Pick<view.Waiting, "reason" | "message"> | undefined;
  if (task.status === "queued") cause = obstacleTo(state, task);
  else if (task.status === "in_doubt") {
    cause = {
      reason: "unknown_outcome",
      message: `Nobody knows whether ${task.id} took effect: ${attempt?.error?.message}`,
    };
  } else if (task.status === "running" && attempt?.question && !attempt.question.answered) {
    cause = { reason: "input", message: `${task.id} asks: ${attempt.question.text}` };
  }
  return cause && { task_id: task.id, capability: task.capability, ...cause };
}

function tasksIn(state: State, unit: Unit, enter?: (child: Unit) => boolean): Task[] {
  return [...state.descend(unit, enter)].filter((each) => each.kind === "task");
}

export function waitingIn(state: State, unit: Unit): view.Waiting[] {
  return tasksIn(state, unit, isOpen).flatMap((task) => waitingOf(state, task) ?? []);
}

function costOf(tasks: Task[]): view.Cost {
  const cost: view.Cost = { unpriced_attempts: 0 };
  for (const attempt of tasks.flatMap(({ attempts }) => attempts)) {
    const { usage = {}, effect, status } = attempt;
    addUsage(cost, usage);
    const wasPaidFor =
      usage.model_calls === undefined ? effect === "costly" && !wasTurnedAway(attempt) : usage.model_calls > 0;
    const isPriced = usage.credits !== undefined || usage.usd !== undefined;
    if (wasPaidFor && !isPriced && status !== "unstarted" && status !== "running") cost.unpriced_attempts++;
  }
  return cost;
}

function viewAttempt({ reported: _reported, question: _question, ...attempt }: Attempt): view.AttemptView {
  return attempt;
}

function taskStatus(state: State, task: Task): view.TaskStatus {
  return task.status === "in_doubt" || waitingOf(state, task) ? "waiting" : task.status;
}

function viewTask(state: State, task: Task): view.TaskView {
  const waiting = isOpen(task) ? waitingIn(state, task) : [];
  const status = taskStatus(state, task);
  return {
    kind: "task",
    id: task.id,
    status,
    reason: status === "waiting" ? waiting[0]?.reason : undefined,
    waiting,
    capability: task.capability,
    run_id: runIdOf(task),
    output: outputOf(task),
    error: task.error ?? null,
    attempts: task.attempts.map(viewAttempt),
    cost: costOf(tasksIn(state, task)),
    created_at: task.created_at,
    ended_at: task.ended_at,
  };
}

/** Named after its commit, so that a name never stands for an earlier generation's work. */
function branchName(title: string, commit: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const slug = /^(?:.{1,40}(?=-|$)|.{0,40})/u.exec(words.join("-"))?.[0];
  return `spokes/${slug || "run"}-${commit.slice(0, 8)}`;
}

/** A run is `waiting` when none of its open tasks can move. */
function runStatus(state: State, run: Run): view.RunStatus {
  if (!isOpen(run)) return run.status;
  const statuses = tasksIn(state, run, isOpen).map((task) => taskStatus(state, task));
  return statuses.length > 0 && statuses.every((status) => status === "waiting") ? "waiting" : "running";
}

/** Needs the run's tree in memory only while the run is open. */
export function summariseRun(state: State, run: Run): view.RunSummary & { id: string } {
  const { id, title, reasons, created_at, ended_at } = run;
  const lifted = liftedOutputs.parse(run.output ?? {});
  return {
    id,
    title,
    status: runStatus(state, run),
    branch: lifted.commit && branchName(title, lifted.commit),
    ...lifted,
    accepted_by: run.acceptance?.by ?? lifted.accepted_by,
    reasons,
    created_at,
    ended_at,
  };
}

/** The load phase has put the page in `listed`. What is in memory is as new or newer. */
export function listRuns(state: State, { limit, before = "s" }: Payload<"runs.list">): Reply<"runs.list"> {
  const page = state.listed.filter(({ id }) => id < before).sort((a, b) => (a.id < b.id ? 1 : -1));
  const runs = [...new Map(page.map((run) => [run.id, (state.units.get(run.id) as Run | undefined) ?? run])).values()];
  return { runs: runs.slice(0, limit).map((run) => summariseRun(state, run)) };
}

function viewItem(state: State, run: Run): view.ItemView & { id: string } {
  const summary = summariseRun(state, run);
  // An item that is the whole of its run needs no branch of its own.
  const items = itemsOf(state, run).map((item) =>
    item.commit && item.commit === summary.commit ? { ...item, branch: summary.branch } : item,
  );
  // A run that is `ready` on a person's word says so.
  const accepted_by =
    summary.accepted_by ?? items.find((item) => item.accepted_by && !item.left_out)?.accepted_by ?? null;
  return { ...summary, accepted_by, output: run.output ?? null, cost: costOf(tasksIn(state, run)), items };
}

/** Every item of every fan-out over child runs, whether it has started or not. */
function itemsOf(state: State, run: Run): view.ItemView[] {
  const { steps } = workflowOf(state, run);
  const omissions = new Map(leftOut.parse(run.output?.left_out ?? []).map(({ index, reason }) => [index, reason]));
  return Object.entries(run.steps).flatMap(([name, { items, lanes }]) => {
    if (!items || steps[name]?.workflow === undefined) return [];
    const units = unitsByLane(state, run, name);
    return items.map((item, lane): view.ItemView => {
      const child = units[lane]?.at(-1);
      const result = lanes[lane];
      if (child?.kind === "run") {
        const viewed = viewItem(state, child);
        const omission = omissions.get(lane);
        if (omission !== undefined) return { ...viewed, status: "failed", reasons: [omission], left_out: true };
        return result?.provisional
          ? { ...viewed, status: "needs_review", reasons: result.reasons, provisional: true }
          : viewed;
      }
      const status = !result ? "queued" : result.status === "cancelled" ? "cancelled" : "failed";
      const nothing = {
        branch: null,
        commit: null,
        fix_rounds: 0,
        tests: null,
        accepted_by: null,
        output: null,
        cost: { unpriced_attempts: 0 },
        items: [],
      };
      return { id: null, title: itemTitle(item, lane), status, reasons: result?.reasons ?? [], ...nothing };
    });
  });
}

function listTasks(state: State, unit: Unit, path: string[], superseded: boolean): view.RunTask[] {
  return state.childrenOf(unit).flatMap((child) => {
    const { step = child.kind === "task" ? child.capability : "", iteration = 0 } = child.origin ?? {};
    const here = [...path, iteration > 0 ? `${step}#${iteration + 1}` : step];
    const isSuperseded = superseded || child.superseded === true;
    const below = listTasks(state, child, here, isSuperseded);
    if (child.kind === "run") return below;
    const { id, capability, item_id, error = null } = child;
    const attempts = child.attempts.map(viewAttempt);
    return [
      {
        id,
        step: here.join("/"),
        item_id,
        capability,
        status: taskStatus(state, child),
        error,
        attempts,
        superseded: isSuperseded,
      },
      ...below,
    ];
  });
}

function viewRun(state: State, run: Run): view.RunView {
  const item = viewItem(state, run);
  const waiting = waitingIn(state, run);
  const madeIn = run.output?.repo_id;
  return {
    kind: "run",
    ...item,
    reason: item.status === "waiting" ? waiting[0]?.reason : undefined,
    waiting,
    run_id: run.root_id,
    workflow: run.workflow,
    generation: run.generation,
    repo_id:
      typeof madeIn === "string"
        ? madeIn
        : (repoRef.safeParse((state.unit(rootIdOf(run)) as Run).input.repo).data?.id ?? null),
    steps: Object.keys(workflowOf(state, run).steps).map((name) => ({
      name,
      status: run.steps[name]?.status ?? "pending",
    })),
    tasks: listTasks(state, run, [], false).sort((a, b) => (a.id < b.id ? -1 : 1)),
  };
}

export function viewUnit(state: State, unit: Unit): view.WorkView {
  return unit.kind === "task" ? viewTask(state, unit) : viewRun(state, unit);
}
