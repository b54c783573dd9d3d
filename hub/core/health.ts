// What the outcomes of its attempts say about a node.
import type { NodeTrouble } from "../../protocol/views.ts";
import type { Attempt, NodeRecord } from "./records.ts";
import type { Member, State } from "./state.ts";

const FAILURES_THAT_TRIP = 3;

const ANNOUNCEMENTS = { resting: "rests", out: "is out", tripped: "keeps failing, so other nodes go first" };

export function noteOutcome(state: State, { node_id, error }: Attempt): void {
  const record = state.members.get(node_id)?.record;
  // A permanent error is the task's own, and would be the same on any node.
  if (!record || error?.class === "permanent" || (!error && record.failures_in_a_row === 0)) return;
  const { restMs, probeMs } = state.settings.timing;
  if (!error) record.failures_in_a_row = 0;
  else if (error.class === "rate_limit")
    setTrouble(state, record, "resting", error.retry_after_ms ?? restMs, error.message);
  else if (error.class === "node_out") setTrouble(state, record, "out", error.retry_after_ms ?? probeMs, error.message);
  else if (++record.failures_in_a_row >= FAILURES_THAT_TRIP && !record.trouble)
    setTrouble(state, record, "tripped", probeMs, error.message);
  if (!error && record.trouble?.kind === "tripped") record.trouble = undefined;
  state.save(record);
}

function setTrouble(
  state: State,
  record: NodeRecord,
  kind: NodeTrouble["kind"],
  durationMs: number,
  cause: string,
): void {
  record.trouble = { kind, until: state.now + durationMs, cause };
  state.registryChanged = true;
  const msg = `${record.node_id} ${ANNOUNCEMENTS[kind]} for ${Math.ceil(durationMs / 1000)} s: ${cause}`;
  state.emit("warn", `node.${kind}`, msg, { node: record.node_id, data: { until: record.trouble.until } });
}

/** The count of failures stays, so one more trips the breaker again. */
export function endTroubleIfDue(state: State, { record }: Member): void {
  if (!record.trouble || record.trouble.until > state.now) return;
  record.trouble = undefined;
  state.save(record);
  state.registryChanged = true;
  state.emit("info", "node.back", `${record.node_id} takes work again`, { node: record.node_id });
}
