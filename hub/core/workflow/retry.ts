// A person's retry: a new generation for what went wrong and what depends on it. All else keeps its result.
import { didYouMean } from "../../../common/nearest.ts";
import { SpokesError } from "../../../protocol/errors.ts";
import { endedWell, type StepStatus } from "../../../protocol/views.ts";
import { isOpen, type Run, type Unit } from "../records.ts";
import type { State } from "../state.ts";
import { restartTask } from "../tasks.ts";
import { dependantsOf } from "./graph.ts";
import { cancel } from "./runs.ts";
import { announce } from "./start.ts";
import { laneGraph } from "./steps.ts";
import { stepOrder, unitsByLane, workflowOf } from "./tree.ts";

function isUnsettled(status: StepStatus): boolean {
  return status === "failed" || status === "cancelled" || status === "held";
}

function isDone(unit: Unit): boolean {
  return unit.status !== "in_doubt" && endedWell(unit.status);
}

/** With `step`, that step of a run is done again from scratch, however it ended. */
export function retry(state: State, unit: Unit, step?: string): void {
  checkRetry(state, unit, step);
  if (unit.kind === "run" && step !== undefined) {
    resetStep(state, unit, step);
    resetDependants(state, unit, step);
    reopen(state, unit);
  } else if (isOpen(unit) && unit.kind === "run") {
    for (const each of troubledIn(state, unit)) retry(state, each);
    return;
  } else redo(state, unit);
  reopenAbove(state, unit);
}

/** In a run that is still going: the tasks that wait for a person, and the steps or items that have already failed. */
function troubledIn(state: State, run: Run): Unit[] {
  return Object.keys(run.steps)
    .flatMap((name) => unitsByLane(state, run, name).flatMap((units) => units?.slice(-1) ?? []))
    .flatMap((unit) => {
      if (unit.kind === "run" && isOpen(unit)) return troubledIn(state, unit);
      return unit.status === "in_doubt" || (!isOpen(unit) && !isDone(unit)) ? [unit] : [];
    });
}

function checkRetry(state: State, unit: Unit, step?: string): void {
  const refuse = (cause: string): never => {
    throw new SpokesError("conflict", `${unit.id} cannot be retried: ${cause}`);
  };
  for (let below = unit, above = state.parentOf(below); above; below = above, above = state.parentOf(below)) {
    if (below.superseded) refuse("an earlier retry has replaced it.");
    if (above.kind === "task" && unit.status !== "in_doubt") refuse(`it belongs to task ${above.id}. Retry that one.`);
  }
  if (unit.kind === "task") {
    if (step !== undefined) refuse("it is a task, and has no steps.");
    if (unit.status === "succeeded") refuse("it succeeded, and a stored result is never paid for twice.");
    if (unit.status === "queued" || unit.status === "running") refuse("it has not ended.");
  } else if (step !== undefined) {
    const names = Object.keys(workflowOf(state, unit).steps);
    if (!names.includes(step))
      refuse(`it has no step "${step}".${didYouMean(step, names) || ` Its steps are ${names.join(", ")}.`}`);
  } else if (isOpen(unit)) {
    if (troubledIn(state, unit).length === 0) refuse("it is still going, and nothing in it has failed.");
  } else if (!Object.values(unit.steps).some(({ status }) => isUnsettled(status))) {
    refuse("none of its steps failed. To do one again anyway, name it with --step.");
  }
}

function redo(state: State, unit: Unit): void {
  if (unit.kind === "task") {
    state.emit("info", "task.retried", `${unit.capability} retried by ${state.actor}`, { unit });
    return restartTask(state, unit);
  }
  for (const name of stepOrder(workflowOf(state, unit))) {
    const status = unit.steps[name]?.status;
    if (status && isUnsettled(status)) redoStep(state, unit, name);
  }
  reopen(state, unit);
}

function redoStep(state: State, run: Run, name: string): void {
  const progress = run.steps[name]!;
  const units = unitsByLane(state, run, name);
  const unsettled = progress.lanes.flatMap((lane, index) => (lane && isUnsettled(lane.status) ? [index] : []));
  const results = [...progress.lanes];
  if (units.length === 0) resetStep(state, run, name);
  else reopenLanes(state, run, name, unsettled);
  resetDependants(state, run, name);
  for (const index of unsettled) {
    const last = units[index]?.at(-1);
    if (!last || last.superseded) continue;
    // A loop that ran out carries on from its last round, with a fresh allowance.
    if (results[index]?.exhausted) (progress.resume_at ??= {})[index] = units[index]!.length;
    else if (!isDone(last)) redo(state, last);
    else if (results[index]?.status !== "cancelled") supersede(state, last);
  }
}

function reopenAbove(state: State, unit: Unit): void {
  const run = state.parentOf(unit);
  if (run?.kind !== "run" || !unit.origin) return;
  const { step, lane, iteration } = unit.origin;
  for (const later of unitsByLane(state, run, step)[lane]?.slice(iteration + 1) ?? []) supersede(state, later);
  const { resume_at } = run.steps[step]!;
  if (resume_at && (resume_at[lane] ?? 0) > iteration) resume_at[lane] = iteration;
  reopenLanes(state, run, step, [lane]);
  resetDependants(state, run, step);
  reopen(state, run);
  reopenAbove(state, run);
}

function reopenLanes(state: State, run: Run, name: string, indexes: number[]): void {
  const progress = run.steps[name]!;
  const { order, dependencies } = laneGraph(progress);
  const units = unitsByLane(state, run, name);
  const dependants = dependantsOf(indexes, order, (index) => dependencies[index]!);
  for (const index of dependants) {
    for (const unit of units[index] ?? []) supersede(state, unit);
    delete progress.resume_at?.[index];
  }
  for (const index of [...indexes, ...dependants]) progress.lanes[index] = null;
  Object.assign(progress, { status: "running", reasons: [] });
}

function resetDependants(state: State, run: Run, name: string): void {
  const workflow = workflowOf(state, run);
  for (const dependant of dependantsOf([name], stepOrder(workflow), (each) => workflow.steps[each]!.needs))
    resetStep(state, run, dependant);
}

function resetStep(state: State, run: Run, name: string): void {
  for (const unit of unitsByLane(state, run, name).flatMap((units) => units ?? [])) supersede(state, unit);
  delete run.steps[name];
}

function supersede(state: State, unit: Unit): void {
  if (isOpen(unit)) cancel(state, unit);
  unit.superseded = true;
  state.save(unit);
}

function reopen(state: State, run: Run): void {
  const hadEnded = !isOpen(run);
  Object.assign(run, {
    status: "running",
    ended_at: undefined,
    output: undefined,
    reasons: [],
    generation: run.generation + 1,
  });
  state.save(run);
  state.runsToAdvance.add(run);
  if (hadEnded) announce(state, run, "retried");
}
