// A person's retry: a new generation for what went wrong and what depends on it. All else keeps its result.
import { didYouMean } from "../../../common/nearest.ts";
import { SpokesError } from "../../../protocol/errors.ts";
import type { Payload } from "../../../protocol/messages.ts";
import { isOpen, type Run, type Unit } from "../records.ts";
import type { State } from "../state.ts";
import { restartTask } from "../tasks.ts";
import { checkSize } from "../units.ts";
import { outOfReach, reopen, reopenAbove, reopenLanes, resetDependants, resetStep, supersede } from "./reopening.ts";
import { withDefaults } from "./start.ts";
import { stepOrder, unitsByLane, workflowOf } from "./tree.ts";

type Order = Omit<Payload<"retry">, "id">;

/** What is held is not among these: doing it again would give the same, and throw away the work that builds on it. */
function needsRetry({ status }: { status: string }): boolean {
  return status === "failed" || status === "cancelled" || status === "in_doubt";
}

/** With `step`, that step of a run starts again however it ended, and `input` is laid over the run's. */
export function retry(state: State, unit: Unit, order: Order = {}): void {
  const obstacle = outOfReach(state, unit) ?? obstacleTo(state, unit, order);
  if (obstacle) throw new SpokesError("conflict", `${unit.id} cannot be retried: ${obstacle}`);
  if (unit.kind === "run" && order.step !== undefined) {
    const input = withDefaults(unit.workflow, workflowOf(state, unit), { ...unit.input, ...order.input });
    checkSize("The input", input);
    unit.input = input;
    resetStep(state, unit, order.step);
    resetDependants(state, unit, order.step);
    reopen(state, unit);
    const msg = `${state.actor} sent step "${order.step}" of "${unit.title}" back`;
    state.emit("info", "run.sent_back", msg, { unit, data: { id: unit.id, ...order } });
  } else if (isOpen(unit) && unit.kind === "run") {
    for (const each of troubledIn(state, unit)) if (!outOfReach(state, each)) retry(state, each);
    return;
  } else redo(state, unit);
  reopenAbove(state, unit, "redo");
}

/** In a run that is still going: the tasks that wait for a person, and the steps or items that have already failed. */
function troubledIn(state: State, run: Run): Unit[] {
  return Object.keys(run.steps)
    .flatMap((name) => unitsByLane(state, run, name).flatMap((units) => units?.slice(-1) ?? []))
    .flatMap((unit) =>
      unit.kind === "run" && isOpen(unit) ? troubledIn(state, unit) : needsRetry(unit) ? [unit] : [],
    );
}

function obstacleTo(state: State, unit: Unit, { step, input }: Order): string | undefined {
  if (input && step === undefined) return "new input needs the step from which it counts.";
  if (unit.kind === "task") {
    if (step !== undefined) return "it is a task, and has no steps.";
    if (unit.status === "succeeded") return "it succeeded, and a stored result is never paid for twice.";
    return needsRetry(unit) ? undefined : "it has not ended.";
  }
  if (step !== undefined) {
    const names = Object.keys(workflowOf(state, unit).steps);
    return names.includes(step)
      ? undefined
      : `it has no step "${step}".${didYouMean(step, names) || ` Its steps are ${names.join(", ")}.`}`;
  }
  if (isOpen(unit))
    return troubledIn(state, unit).length > 0 ? undefined : "it is still going, and nothing in it has failed.";
  if (Object.values(unit.steps).some(needsRetry)) return undefined;
  return "none of its steps failed. Send an item back with --note, or name a step with --step.";
}

function redo(state: State, unit: Unit): void {
  if (unit.kind === "task") {
    state.emit("info", "task.retried", `${unit.capability} retried by ${state.actor}`, { unit });
    return restartTask(state, unit);
  }
  for (const name of stepOrder(workflowOf(state, unit))) {
    const progress = unit.steps[name];
    if (progress && needsRetry(progress)) redoStep(state, unit, name);
  }
  reopen(state, unit);
}

function redoStep(state: State, run: Run, name: string): void {
  const progress = run.steps[name]!;
  const units = unitsByLane(state, run, name);
  const results = [...progress.lanes];
  const unsettled = results.flatMap((lane, index) => (lane && needsRetry(lane) ? [index] : []));
  if (units.length === 0) resetStep(state, run, name);
  else reopenLanes(state, run, name, unsettled, "redo");
  resetDependants(state, run, name);
  for (const index of unsettled) {
    const last = units[index]?.at(-1);
    if (!last || last.superseded) continue;
    // A loop that ran out carries on from its last round, with a fresh allowance.
    if (results[index]?.exhausted) (progress.resume_at ??= {})[index] = units[index]!.length;
    else if (needsRetry(last)) redo(state, last);
    else if (results[index]?.status !== "cancelled") supersede(state, last);
  }
}
