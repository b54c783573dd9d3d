// Runs move by looking at their state, not by reacting to events, so a restart or a retry needs no logic of its own.
import type { RunTestsOutput } from "../../../protocol/capabilities.ts";
import { SpokesError } from "../../../protocol/errors.ts";
import { isOpen, rootIdOf, type Run, type Unit } from "../records.ts";
import type { State } from "../state.ts";
import { cancelTask, outputOf } from "../tasks.ts";
import { checkSize, markEnded } from "../units.ts";
import type { Workflow } from "./definition.ts";
import { render } from "./expressions.ts";
import { runScope, standing } from "./outcome.ts";
import { announce } from "./start.ts";
import { advanceStep } from "./steps.ts";
import { stepOrder, workflowOf } from "./tree.ts";

export function advanceRuns(state: State): void {
  for (const run of state.runsToAdvance) {
    state.runsToAdvance.delete(run);
    if (isOpen(run)) advance(state, run);
  }
}

/** A cancelled run still works out its outputs, so that the commits made so far can be fetched. */
export function cancel(state: State, unit: Unit): void {
  if (unit.kind === "task") return cancelTask(state, unit);
  unit.status = "cancelled";
  for (const child of state.childrenOf(unit)) if (isOpen(child)) cancel(state, child);
  advance(state, unit);
}

function advance(state: State, run: Run): void {
  const workflow = workflowOf(state, run);
  const order = stepOrder(workflow);
  for (const name of order) advanceStep(state, run, workflow, name);
  if (order.every((name) => (run.steps[name]?.status ?? "running") !== "running")) finish(state, run, workflow);
}

function finish(state: State, run: Run, workflow: Workflow): void {
  const scope = runScope(run, workflow);
  Object.assign(run, standing(run, workflow));
  run.output = {};
  for (const [name, template] of Object.entries(workflow.output)) {
    try {
      const value = render(template, scope);
      checkSize("It", value);
      run.output[name] = value;
    } catch (error) {
      if (!(error instanceof SpokesError)) throw error;
      // A run that went wrong is expected to lack some outputs.
      run.output[name] = null;
      if (run.status === "ready")
        Object.assign(run, { status: "failed", reasons: [`Output "${name}": ${error.message}`] });
    }
  }
  const { commit } = run.output;
  if (run.status === "ready" && typeof commit === "string" && !hasPassed(state, run, commit)) {
    Object.assign(run, { status: "needs_review", reasons: [`No tester has passed commit ${commit.slice(0, 10)}.`] });
  }
  markEnded(state, run);
  announce(state, run, run.status);
}

/** Whatever a workflow says, a commit is `ready` only if a tester passed that very commit in this run, or a person accepted it. */
function hasPassed(state: State, run: Run, commit: string): boolean {
  const passes = (unit: Unit): boolean => {
    if (unit.kind === "run") return unit.acceptance?.commit === commit;
    if (unit.capability !== "run_tests" && unit.capability !== "integrate_commits") return false;
    const output = outputOf(unit) as Partial<RunTestsOutput> | null;
    return output?.verdict === "passed" && output.commit === commit;
  };
  // The proof is nearly always close by.
  for (const top of [run, state.unit(rootIdOf(run))]) {
    for (const unit of state.descend(top, ({ superseded }) => !superseded)) if (passes(unit)) return true;
  }
  return false;
}
