// Opening a new generation of a run: what is replaced, and what keeps its result.
import { isOpen, type Run, type Unit } from "../records.ts";
import type { State } from "../state.ts";
import { dependantsOf } from "./graph.ts";
import { cancel } from "./runs.ts";
import { announce } from "./start.ts";
import { laneGraph } from "./steps.ts";
import { stepOrder, unitsByLane, workflowOf } from "./tree.ts";

/** `redo`: the unit's work will change, so the lanes that build on it start again. `rejudge`: only its verdict has. */
export type Consequence = "redo" | "rejudge";

/** Carries a change in `unit` up through every run above it. */
export function reopenAbove(state: State, unit: Unit, consequence: Consequence): void {
  const run = state.parentOf(unit);
  if (run?.kind !== "run" || !unit.origin) return;
  const { step, lane, iteration } = unit.origin;
  for (const later of unitsByLane(state, run, step)[lane]?.slice(iteration + 1) ?? []) supersede(state, later);
  const { resume_at } = run.steps[step]!;
  if (resume_at && (resume_at[lane] ?? 0) > iteration) resume_at[lane] = iteration;
  reopenLanes(state, run, step, [lane], consequence);
  resetDependants(state, run, step);
  reopen(state, run);
  reopenAbove(state, run, "redo");
}

export function reopenLanes(state: State, run: Run, name: string, indexes: number[], consequence: Consequence): void {
  const progress = run.steps[name]!;
  const units = unitsByLane(state, run, name);
  const { order, dependencies } = laneGraph(progress);
  const dependants = dependantsOf(
    indexes,
    order,
    (index) => units[index]?.[0]?.origin?.built_on ?? dependencies[index]!,
  );
  for (const index of consequence === "redo" ? dependants : []) {
    for (const unit of units[index] ?? []) supersede(state, unit);
    delete progress.resume_at?.[index];
  }
  for (const index of [...indexes, ...dependants]) progress.lanes[index] = null;
  Object.assign(progress, { status: "running", reasons: [] });
}

export function resetDependants(state: State, run: Run, name: string): void {
  const workflow = workflowOf(state, run);
  for (const dependant of dependantsOf([name], stepOrder(workflow), (each) => workflow.steps[each]!.needs))
    resetStep(state, run, dependant);
}

export function resetStep(state: State, run: Run, name: string): void {
  for (const unit of unitsByLane(state, run, name).flatMap((units) => units ?? [])) supersede(state, unit);
  delete run.steps[name];
}

export function supersede(state: State, unit: Unit): void {
  if (isOpen(unit)) cancel(state, unit);
  unit.superseded = true;
  state.save(unit);
}

export function reopen(state: State, run: Run): void {
  const hadEnded = !isOpen(run);
  const afresh = { ended_at: undefined, output: undefined, acceptance: undefined, reasons: [] };
  Object.assign(run, { ...afresh, status: "running", generation: run.generation + 1 });
  state.save(run);
  state.runsToAdvance.add(run);
  if (hadEnded) announce(state, run, "reopened");
}

/** Why a person's word on this unit can no longer reach its run, if it cannot. */
export function outOfReach(state: State, unit: Unit): string | undefined {
  for (let below = unit, above = state.parentOf(below); above; below = above, above = state.parentOf(below)) {
    if (below.superseded) return "an earlier retry has replaced it.";
    if (above.kind === "task" && unit.status !== "in_doubt") return `it belongs to task ${above.id}. Retry that one.`;
  }
  return undefined;
}
