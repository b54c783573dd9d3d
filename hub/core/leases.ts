// What the passing of time does to nodes: heartbeats, ACKs, leases and rests.
import { endTroubleIfDue } from "./health.ts";
import { goOffline, loseAttempts } from "./registry.ts";
import type { Member, State } from "./state.ts";
import { tell } from "./tasks.ts";

const MISSED_HEARTBEATS = 4;

export function sweepIntervalMs({ settings: { timing } }: State): number {
  return Math.min(timing.heartbeatMs, timing.ackMs) / 4;
}

export function sweepNodes(state: State, sinceLastSweepMs: number): void {
  // Time in which the hub itself slept, or by which its clock jumped, says nothing about a node.
  const isPlausible = sinceLastSweepMs >= 0 && sinceLastSweepMs <= state.settings.timing.heartbeatMs;
  for (const member of state.members.values()) {
    if (!isPlausible) member.heardAt = Math.min(state.now, member.heardAt + sinceLastSweepMs);
    checkSilence(state, member);
    askAboutUnacknowledged(state, member);
    endTroubleIfDue(state, member);
  }
}

function checkSilence(state: State, member: Member): void {
  const { heartbeatMs, leaseMs } = state.settings.timing;
  const silentMs = state.now - member.heardAt;
  if (member.peer !== undefined && silentMs > Math.min(MISSED_HEARTBEATS * heartbeatMs, leaseMs)) {
    state.hangUp(member.peer);
    goOffline(state, member, "stopped sending heartbeats");
  }
  if (silentMs > leaseMs)
    loseAttempts(state, member, `${member.record.node_id} was silent until its lease ended.`, "all");
}

/** A missing ACK is a question, never a second assignment. */
function askAboutUnacknowledged(state: State, member: Member): void {
  for (const [attempt_id, holding] of member.held) {
    if (holding.askAt === undefined || holding.askAt > state.now) continue;
    holding.askAt = state.now + state.settings.timing.ackMs;
    tell(state, member, { type: "attempt.query", payload: { attempt_id } });
  }
}
