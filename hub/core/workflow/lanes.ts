// One lane of a step: its task or child run, repeated if the step says so, and the verdict on it.
import { asText, plural } from "../../../common/text.ts";
import { SpokesError } from "../../../protocol/errors.ts";
import { jsonObject, jsonValue, parseOrRefuse, taskOptions } from "../../../protocol/values.ts";
import { sha256 } from "../digest.ts";
import { isOpen, rootIdOf, type LaneResult, type Run, type Unit } from "../records.ts";
import type { State } from "../state.ts";
import { createTask, outputOf } from "../tasks.ts";
import { checkSize } from "../units.ts";
import { repeatLimit, TASK_OPTIONS, type Step } from "./definition.ts";
import { holds, render, type Scope } from "./expressions.ts";
import { itemTitle } from "./items.ts";
import { createRun } from "./start.ts";
import { pinnedFor } from "./tree.ts";

export interface Lane {
  run: Run;
  stepName: string;
  step: Step;
  index: number;
  /** One for each iteration so far. */
  units: Unit[];
  /** The last unit that a retry has replaced. */
  replaced?: Unit;
  builtOn?: number[];
  scope: () => Scope;
}

const LANE_STATUS = {
  succeeded: "succeeded",
  ready: "succeeded",
  needs_review: "held",
  cancelled: "cancelled",
} as const;

/** Starts what is due, and gives the lane's result once it has one. */
export function advanceLane(state: State, lane: Lane): LaneResult | null {
  const { run, stepName, step, index, units } = lane;
  const last = units.at(-1);
  if (last && isOpen(last)) return null;
  const before = last && resultOf(last, units.length);
  try {
    const counted = units.length - (run.steps[stepName]?.resume_at?.[index] ?? 0);
    const result = before && counted > 0 ? conclude(lane, before, counted) : undefined;
    if (result) return result;
    if (run.status === "cancelled") return { output: null, iterations: 0, ...before, status: "cancelled", reasons: [] };
    const replaced = lane.replaced ? resultOf(lane.replaced, 0).output : null;
    const scope = { ...lane.scope(), iteration: units.length, previous: before?.output ?? null, replaced };
    if (step.set === undefined) return startUnit(state, lane, scope);
    const output = parseOrRefuse(jsonValue, render(step.set, scope), "set");
    checkSize("The value", output);
    return checkExpectations(step, { status: "succeeded", output, reasons: [], iterations: 1 }, { ...scope, output });
  } catch (error) {
    if (!(error instanceof SpokesError)) throw error;
    // After a failure, a condition that cannot be read is a symptom; the failure is the cause.
    if (before?.status === "failed") return before;
    return {
      output: null,
      iterations: 0,
      ...before,
      status: "failed",
      reasons: [`Step "${stepName}": ${error.message}`],
    };
  }
}

function resultOf(unit: Unit, iterations: number): LaneResult {
  const status = unit.status in LANE_STATUS ? LANE_STATUS[unit.status as keyof typeof LANE_STATUS] : "failed";
  if (unit.kind === "run") return { status, output: unit.output ?? null, reasons: unit.reasons, iterations };
  return {
    status,
    output: outputOf(unit),
    reasons: unit.error ? [`${unit.capability}: ${unit.error.message}`] : [],
    iterations,
  };
}

/** The lane's result, or nothing when another iteration is due. */
function conclude(
  { step, stepName, units, scope: laneScope }: Lane,
  result: LaneResult,
  counted: number,
): LaneResult | undefined {
  const { repeat, expect } = step;
  if (!repeat && expect.length === 0) return result;
  // A child run that failed still has outputs, so `until` can ask for another go. A failed task has none.
  const isReadable = result.status !== "cancelled" && (result.status !== "failed" || units.at(-1)?.kind === "run");
  if (!isReadable) return result;
  const scope = { ...laneScope(), iteration: units.length - 1, output: result.output };
  if (!repeat) return checkExpectations(step, result, scope);
  const wantsMore = repeat.until === undefined ? result.status !== "failed" : !holds(repeat.until, scope);
  if (wantsMore && counted < parseOrRefuse(repeatLimit, render(repeat.max, scope), "repeat.max")) return undefined;
  const checked = checkExpectations(step, result, scope);
  if (!wantsMore || repeat.until === undefined) return checked;
  const reasons =
    checked.status === "failed"
      ? checked.reasons
      : [`Step "${stepName}" did not get there in ${plural(counted, "round")}.`];
  return { ...checked, status: "failed", reasons, exhausted: true };
}

function checkExpectations({ expect }: Step, result: LaneResult, scope: Scope): LaneResult {
  let checked = result;
  for (const expectation of expect) {
    if (checked.status === "failed" || holds(expectation.that, scope)) continue;
    const said = render(expectation.else, scope);
    const reasons = [...checked.reasons, ...(Array.isArray(said) ? said : [said]).map(asText)];
    checked = { ...checked, status: expectation.as === "failed" ? "failed" : "held", reasons };
  }
  return checked;
}

function startUnit(state: State, lane: Lane, scope: Scope): LaneResult | null {
  const { run, stepName, step, index, units, builtOn } = lane;
  const set = TASK_OPTIONS.map((option) => [option, render(step[option], scope) ?? undefined]);
  const options = parseOrRefuse(taskOptions, Object.fromEntries(set), "options");
  options.priority ??= run.priority;
  const input = render(step.with, scope);
  const key = step.shared ? sharingKey(state, lane, input) : undefined;
  const twin = key === undefined ? undefined : state.unitsByKey.get(key);
  if (twin && !isOpen(twin)) return conclude({ ...lane, units: [twin] }, resultOf(twin, 1), 1) ?? null;
  const origin = {
    step: stepName,
    lane: index,
    iteration: units.length,
    generation: run.generation,
    built_on: builtOn,
  };
  const from = { parent: run, origin, key };
  if (twin) state.sharers.set(twin, (state.sharers.get(twin) ?? new Set()).add(run));
  else if (step.call !== undefined)
    createTask(state, step.call, parseOrRefuse(jsonValue, input, "with"), options, from);
  else {
    const isItem = step.for_each !== undefined;
    const title = isItem ? itemTitle(scope.item, index) : run.title;
    const order = {
      workflow: step.workflow!,
      pinned: pinnedFor(state, run),
      input: parseOrRefuse(jsonObject, input, "with"),
    };
    createRun(state, { ...order, title, priority: options.priority, isItem }, from);
  }
  return null;
}

/** Every retry raises the top run's generation, so what one has replaced is never shared. */
function sharingKey(state: State, { run, step }: Lane, input: unknown): string {
  const root = state.unit(rootIdOf(run));
  return `${root.id}/${root.generation}/${sha256(JSON.stringify([step.call, step.workflow, input]))}`;
}
