// One step: whether it starts, and its lanes from there to its end.
import { SpokesError } from "../../../protocol/errors.ts";
import type { StepStatus } from "../../../protocol/views.ts";
import type { LaneResult, Run, StepProgress } from "../records.ts";
import type { State } from "../state.ts";
import type { Step, Workflow } from "./definition.ts";
import { holds, render, type Scope } from "./expressions.ts";
import { itemGraph, itemTitle, type ItemGraph } from "./items.ts";
import { advanceLane } from "./lanes.ts";
import { describeLane, runScope, wentWrong } from "./outcome.ts";
import { replacedByLane, unitsByLane } from "./tree.ts";

const ONE_LANE: ItemGraph = { order: [0], dependencies: [[]], ahead: [new Map()] };

export function laneGraph({ items }: StepProgress): ItemGraph {
  return items ? itemGraph(items) : ONE_LANE;
}

/** The lanes whose work this one would start from: those that it depends on, and the last success under each of its locks. */
function foundationsOf(progress: StepProgress, index: number): number[] {
  const { dependencies, ahead } = laneGraph(progress);
  const lastSuccess = ([lock, nearest]: [string, number]): number[] => {
    let other: number | undefined = nearest;
    while (other !== undefined && progress.lanes[other]?.status !== "succeeded") other = ahead[other]!.get(lock);
    return other === undefined ? [] : [other];
  };
  return [...new Set([...dependencies[index]!, ...[...ahead[index]!].flatMap(lastSuccess)])].sort((a, b) => a - b);
}

/** Does whatever the step is ready for. Calling it again with nothing new changes nothing. */
export function advanceStep(state: State, run: Run, workflow: Workflow, name: string): void {
  const step = workflow.steps[name]!;
  let cached: Scope | undefined;
  const scope = (): Scope => (cached ??= runScope(run, workflow));
  if (!run.steps[name]) {
    if (step.needs.some((need) => (run.steps[need]?.status ?? "running") === "running")) return;
    run.steps[name] = openStep(run, workflow, name, scope);
    state.save(run);
  }
  const progress = run.steps[name];
  if (progress.status !== "running") return;
  const { items, lanes } = progress;
  const { order, dependencies, ahead } = laneGraph(progress);
  const [units, replaced] = [unitsByLane(state, run, name), replacedByLane(state, run, name)];
  const titleOf = (index: number): string => itemTitle(items?.[index], index);
  const isOpen = (index: number): boolean => !lanes[index];
  for (const index of order) {
    const needed = dependencies[index]!;
    if (lanes[index] || needed.some(isOpen) || (!units[index] && [...ahead[index]!.values()].some(isOpen))) continue;
    const obstacle = needed.find((other) => wentWrong(lanes[other]!.status));
    if (obstacle !== undefined && run.status !== "cancelled") {
      const reasons = [`Not started, since it depends on "${titleOf(obstacle)}".`];
      lanes[index] = { status: "blocked", output: null, reasons, iterations: 0 };
      continue;
    }
    const builtOn = items && (units[index]?.[0]?.origin?.built_on ?? foundationsOf(progress, index));
    const laneScope = (): Scope =>
      builtOn
        ? { ...scope(), item: items[index], index, dependencies: builtOn.map((other) => describeLane(progress, other)) }
        : scope();
    const result = advanceLane(state, {
      run,
      stepName: name,
      step,
      index,
      units: units[index] ?? [],
      replaced: replaced[index],
      builtOn,
      scope: laneScope,
    });
    const held = needed.find((other) => lanes[other]!.status === "held");
    lanes[index] =
      result?.status === "succeeded" && held !== undefined
        ? {
            ...result,
            status: "held",
            provisional: true,
            reasons: [`It passed, but builds on "${titleOf(held)}", which needs review.`],
          }
        : result;
  }
  if (lanes.every((lane) => lane !== null)) {
    closeStep(progress, lanes);
    state.save(run);
  }
}

function openStep(run: Run, workflow: Workflow, name: string, scope: () => Scope): StepProgress {
  const step = workflow.steps[name]!;
  const unstarted = (status: StepStatus, ...reasons: string[]): StepProgress => ({ status, reasons, lanes: [] });
  const passedOver = run.status === "cancelled" ? "cancelled" : gate(step, run, workflow);
  if (passedOver) return unstarted(passedOver);
  try {
    if (step.if !== undefined && !holds(step.if, scope())) return unstarted("skipped");
    if (step.for_each === undefined) return { status: "running", reasons: [], lanes: [null] };
    const items = render(step.for_each, scope());
    if (!Array.isArray(items)) throw new SpokesError("invalid", "for_each did not give a list.");
    return { status: "running", reasons: [], items, lanes: itemGraph(items).order.map(() => null) };
  } catch (error) {
    if (!(error instanceof SpokesError)) throw error;
    return unstarted("failed", `Step "${name}": ${error.message}`);
  }
}

/** Why the ends of the steps that it needs keep this one from running, if they do. */
function gate({ when, needs }: Step, run: Run, { steps }: Workflow): "skipped" | "blocked" | undefined {
  const failed = needs.filter((need) => wentWrong(run.steps[need]!.status));
  if (when === "always") return undefined;
  if (when === "failure") return failed.length > 0 ? undefined : "skipped";
  if (failed.some((need) => !steps[need]?.allow_failure || run.steps[need]?.status === "blocked")) return "blocked";
  return when === "success" && needs.some((need) => run.steps[need]?.status === "skipped") ? "skipped" : undefined;
}

function closeStep(progress: StepProgress, lanes: LaneResult[]): void {
  const { items } = progress;
  const isHeld = lanes.some(({ status }) => status === "held");
  progress.status = lanes.some(({ status }) => wentWrong(status)) ? "failed" : isHeld ? "held" : "succeeded";
  if (progress.status === "failed" && lanes.every(({ status }) => status !== "failed")) progress.status = "cancelled";
  progress.reasons = lanes.flatMap(({ reasons }, index) =>
    items && items.length > 1 ? reasons.map((reason) => `${itemTitle(items[index], index)}: ${reason}`) : reasons,
  );
}
