// What the start and the end of a task and of a run have in common.
import { stringify } from "safe-stable-stringify";
import { SpokesError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { sha256 } from "./digest.ts";
import { rootIdOf, type Origin, type Principal, type Unit } from "./records.ts";
import type { State } from "./state.ts";

/** Who starts a unit: a person, or the unit above it. */
export type Parentage = (
  | { parent: Unit; origin?: Origin }
  | { parent?: undefined; origin?: undefined; submitter: Principal; traceparent?: string }
) & { key?: string; fingerprint?: string };

type CommonFields = Omit<Pick<Unit, keyof Unit>, "kind" | "status" | "input">;

export function sizeProblem(what: string, value: unknown): string | undefined {
  const bytes = Buffer.byteLength(JSON.stringify(value) ?? "");
  return bytes > limits.valueBytes
    ? `${what} has ${bytes} bytes, and the limit is ${limits.valueBytes}. Send large data as a blob.`
    : undefined;
}

export function checkSize(what: string, value: unknown): void {
  const problem = sizeProblem(what, value);
  if (problem) throw new SpokesError("too_large", problem);
}

export function commonFields(state: State, prefix: "t" | "r", input: unknown, from: Parentage): CommonFields {
  checkSize("The input", input);
  if (state.units.size >= limits.backlog) {
    throw new SpokesError(
      "too_large",
      `The hub holds ${limits.backlog} open tasks and runs, its limit. Wait, or cancel some.`,
    );
  }
  const { parent } = from;
  if (parent && parent.depth >= limits.nesting) {
    throw new SpokesError("too_large", `Runs and tasks may nest ${limits.nesting} deep.`);
  }
  const { submitter, traceparent } = from.parent ? from.parent : from;
  return {
    id: `${prefix}_${state.settings.newId(state.now)}`,
    root_id: parent && rootIdOf(parent),
    parent_id: parent?.id,
    item_id: parent?.item_id,
    depth: parent ? parent.depth + 1 : 0,
    origin: from.origin,
    key: from.key,
    fingerprint: from.fingerprint,
    submitter,
    traceparent,
    generation: 0,
    created_at: state.now,
  };
}

/** Creates the unit, unless `key` already names one with the same content. */
export function createOnce(
  state: State,
  key: string | undefined,
  content: object,
  create: (fingerprint?: string) => Unit,
): Unit {
  if (key === undefined) return create();
  const fingerprint = sha256(stringify(content));
  const existing = state.unitsByKey.get(key);
  if (!existing) return create(fingerprint);
  if (existing.fingerprint === fingerprint) return existing;
  throw new SpokesError(
    "conflict",
    `The key "${key}" conflicts with ${existing.id}, which was submitted with other content. Use a new key, or \`spokes show ${existing.id}\`.`,
  );
}

export function markEnded(state: State, unit: Unit): void {
  unit.ended_at = state.now;
  state.save(unit);
  const parent = state.parentOf(unit);
  if (parent?.kind === "run") state.runsToAdvance.add(parent);
  for (const run of state.sharers.get(unit) ?? []) state.runsToAdvance.add(run);
}
