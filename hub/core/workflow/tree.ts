// Finding one's way in a run's tree.
import type { Run, Unit } from "../records.ts";
import type { State } from "../state.ts";
import type { Workflow } from "./definition.ts";
import { dependencyOrder } from "./graph.ts";

const stepOrders = new WeakMap<Workflow, string[]>();

export function pinnedFor(state: State, run: Run): Record<string, Workflow> {
  return (run.pinned ?? (state.unit(run.root_id!) as Run).pinned)!;
}

export function workflowOf(state: State, run: Run): Workflow {
  return pinnedFor(state, run)[run.workflow]!;
}

export function stepOrder(workflow: Workflow): string[] {
  const order =
    stepOrders.get(workflow) ??
    dependencyOrder(Object.keys(workflow.steps), (name) => workflow.steps[name]!.needs).order;
  stepOrders.set(workflow, order);
  return order;
}

/** The units of a step that still count, by lane and then by iteration. */
export function unitsByLane(state: State, run: Run, step: string): (Unit[] | undefined)[] {
  const lanes: Unit[][] = [];
  for (const child of state.childrenOf(run)) {
    if (child.origin?.step === step && !child.superseded)
      (lanes[child.origin.lane] ??= [])[child.origin.iteration] = child;
  }
  return lanes;
}

/** By lane, the last unit of a step that a retry has replaced. */
export function replacedByLane(state: State, run: Run, step: string): (Unit | undefined)[] {
  const lanes: Unit[] = [];
  for (const child of state.childrenOf(run))
    if (child.origin?.step === step && child.superseded) lanes[child.origin.lane] = child;
  return lanes;
}
