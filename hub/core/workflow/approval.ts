import { SpokesError } from "../../../protocol/errors.ts";
import type { Payload } from "../../../protocol/messages.ts";
import type { Unit } from "../records.ts";
import type { State } from "../state.ts";
import { outOfReach, reopenAbove } from "./reopening.ts";

/** A person accepts what was held, at the commit that they looked at. What builds on it keeps its work. */
export function approve(state: State, unit: Unit, { commit, reason }: Omit<Payload<"approve">, "id">): void {
  const refuse: (cause: string) => never = (cause) => {
    throw new SpokesError("conflict", `${unit.id} cannot be approved: ${cause}`);
  };
  if (unit.kind !== "run") refuse("it is a task. Approve the item or run that needs review.");
  const parent = state.parentOf(unit);
  const lane =
    parent?.kind === "run" && unit.origin ? parent.steps[unit.origin.step]?.lanes[unit.origin.lane] : undefined;
  if (lane?.provisional) refuse(`${lane.reasons.join(" ")} Approve that one.`);
  if (unit.status !== "needs_review")
    refuse(`only what the gate has held can be, and its own status is ${unit.status}.`);
  if (hasHeldItem(state, unit)) {
    refuse(`its items are approved one by one. \`spokes report ${unit.id}\` lists them.`);
  }
  const current = unit.output?.commit ?? null;
  if (current !== commit) refuse(`its commit is now ${JSON.stringify(current)}. Look at that one first.`);
  const obstacle = outOfReach(state, unit);
  if (obstacle) refuse(obstacle);
  const data = { id: unit.id, commit, held_for: unit.reasons, reason };
  const msg = `${state.actor} accepted "${unit.title}"${commit ? ` at ${commit.slice(0, 10)}` : ""}${reason ? `: ${reason}` : ""}`;
  state.emit("info", "run.approved", msg, { unit, data });
  Object.assign(unit, { status: "ready", reasons: [], acceptance: { by: state.actor, commit } });
  state.save(unit);
  reopenAbove(state, unit, "rejudge");
}

function hasHeldItem(state: State, unit: Unit): boolean {
  return state
    .childrenOf(unit)
    .some(({ id, item_id, status, superseded }) => id === item_id && status === "needs_review" && !superseded);
}
