// How a run stands, and what its expressions can see.
import type { RunStatus, StepStatus } from "../../../protocol/views.ts";
import type { Run, StepProgress } from "../records.ts";
import type { Workflow } from "./definition.ts";
import type { Scope } from "./expressions.ts";

const MOST_REASONS = 200;

export function wentWrong(status: StepStatus): boolean {
  return status === "failed" || status === "cancelled" || status === "blocked";
}

/** How the run would end if it ended now. */
export function standing(
  run: Run,
  { steps }: Workflow,
): { status: Exclude<RunStatus, "queued" | "waiting" | "running">; reasons: string[] } {
  const counted = Object.entries(run.steps).flatMap(([name, progress]) =>
    steps[name]?.allow_failure ? [] : [progress],
  );
  const reasons = [...new Set(counted.flatMap((progress) => progress.reasons))].slice(0, MOST_REASONS);
  if (run.status === "cancelled") return { status: "cancelled", reasons: ["It was cancelled."] };
  if (counted.some(({ status }) => wentWrong(status))) return { status: "failed", reasons };
  return { status: counted.some(({ status }) => status === "held") ? "needs_review" : "ready", reasons };
}

export function describeLane({ items, lanes }: StepProgress, index: number): object {
  const result = lanes[index];
  return {
    item: items?.[index],
    index,
    status: result?.status ?? "running",
    output: result?.output ?? null,
    reasons: result?.reasons ?? [],
  };
}

function describeStep(progress: StepProgress): object {
  const { status, reasons, items, lanes } = progress;
  const output = items ? items.map((_, index) => describeLane(progress, index)) : (lanes[0]?.output ?? null);
  return { status, reasons, output, iterations: lanes[0]?.iterations ?? 0 };
}

export function runScope(run: Run, workflow: Workflow): Scope {
  const ended = Object.entries(run.steps).filter(([, { status }]) => status !== "running");
  return {
    input: run.input,
    steps: Object.fromEntries(ended.map(([name, progress]) => [name, describeStep(progress)])),
    run: { id: run.id, generation: run.generation, title: run.title, ...standing(run, workflow) },
  };
}
