import { didYouMean } from "../../../common/nearest.ts";
import { headline } from "../../../common/text.ts";
import { SpokesError } from "../../../protocol/errors.ts";
import type { Run } from "../records.ts";
import type { State } from "../state.ts";
import { commonFields, type Parentage } from "../units.ts";
import type { Workflow } from "./definition.ts";

export interface RunOrder {
  workflow: string;
  pinned: Record<string, Workflow>;
  input: Record<string, unknown>;
  title?: string;
  priority?: number;
  isItem?: boolean;
}

export function createRun(
  state: State,
  { workflow, pinned, input: given, title, priority, isItem }: RunOrder,
  from: Parentage,
): Run {
  const input = withDefaults(workflow, pinned[workflow]!, given);
  const run: Run = {
    kind: "run",
    ...commonFields(state, "r", input, from),
    status: "running",
    title: title || (typeof input.requirement === "string" && headline(input.requirement)) || workflow,
    workflow,
    pinned: from.parent ? undefined : pinned,
    input,
    priority,
    steps: {},
    reasons: [],
  };
  if (isItem) run.item_id = run.id;
  state.add(run);
  state.save(run);
  state.runsToAdvance.add(run);
  announce(state, run, "started");
  return run;
}

/** People follow runs and their items; the child runs between them are detail. */
export function announce(state: State, run: Run, happening: string): void {
  const noun = !run.parent_id ? "run" : run.item_id === run.id ? "item" : "child";
  const wentWrong = run.status === "failed" || run.status === "needs_review";
  const level = noun === "child" ? "debug" : wentWrong ? "warn" : "info";
  const cause = wentWrong && run.reasons[0] ? `: ${headline(run.reasons[0], 300)}` : "";
  state.emit(level, `${noun}.${happening}`, `${noun} "${run.title}" ${happening}${cause}`, {
    unit: run,
    data: { id: run.id, title: run.title },
  });
}

export function withDefaults(
  name: string,
  { inputs }: Workflow,
  given: Record<string, unknown>,
): Record<string, unknown> {
  if (!inputs) return given;
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(inputs, key));
  if (unknown !== undefined) {
    throw new SpokesError(
      "invalid",
      `Workflow "${name}" has no input "${unknown}".${didYouMean(unknown, Object.keys(inputs))}`,
    );
  }
  return Object.fromEntries(
    Object.entries(inputs).map(([key, declared]) => {
      const value = given[key] ?? declared?.default;
      if (value === undefined) throw new SpokesError("invalid", `Workflow "${name}" needs the input "${key}".`);
      return [key, value];
    }),
  );
}
