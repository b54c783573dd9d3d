// Nodes coming and going, and what that means for their attempts.
import { SpokesError } from "../../protocol/errors.ts";
import type { Payload, Reply } from "../../protocol/messages.ts";
import type { NodeView } from "../../protocol/views.ts";
import { hold, locate, release } from "./attempts.ts";
import type { NodeRecord } from "./records.ts";
import { afterLoss, afterNoStart } from "./retries.ts";
import type { Caller, Member, State } from "./state.ts";
import { tell } from "./tasks.ts";
import { checkSize } from "./units.ts";

/** The node counts as just heard, which gives it a whole lease to come back to a restarted hub. */
export function enrol(state: State, record: NodeRecord): Member {
  const effects = new Map(record.tools.map(({ name, effect }) => [name, effect]));
  const held = state.members.get(record.node_id)?.held ?? new Map();
  const member: Member = { record, effects, heardAt: state.now, draining: false, held };
  state.members.set(record.node_id, member);
  return member;
}

export function register(state: State, payload: Payload<"node.register">, caller: Caller): Reply<"node.register"> {
  const { capabilities: tools, attempts, draining, fresh, ...described } = payload;
  const node_id = caller.principal.name;
  const before = state.members.get(node_id);
  const sameJournal = before?.record.journal_id === payload.journal_id;
  if (before?.peer !== undefined) {
    if (!sameJournal)
      throw new SpokesError("conflict", `A node named "${node_id}" is online. Choose another name with --id.`);
    // The hub has not yet noticed that the old connection is dead.
    if (before.peer !== caller.peer) state.hangUp(before.peer);
    withdraw(state, before);
  }
  const record: NodeRecord = Object.assign(
    before?.record ?? { kind: "node" as const, id: `node:${node_id}`, node_id },
    described,
    {
      tools,
      endpoint: caller.endpoint,
      last_log_line: sameJournal ? before.record.last_log_line : -1,
      trouble: fresh ? undefined : before?.record.trouble,
      failures_in_a_row: fresh ? 0 : (before?.record.failures_in_a_row ?? 0),
    },
  );
  state.save(record);
  const member = Object.assign(enrol(state, record), { peer: caller.peer, draining });
  state.membersByPeer.set(caller.peer, member);
  for (const { name } of tools) state.providers.set(name, (state.providers.get(name) ?? new Set()).add(member));
  state.registryChanged = true;
  state.emit("info", "node.online", `${node_id} is online`, {
    node: node_id,
    data: { endpoint: caller.endpoint, slots: record.slots },
  });
  reconcile(state, member, new Set(attempts), sameJournal);
  const { heartbeatMs, leaseMs } = state.settings.timing;
  return { node_id, heartbeat_ms: heartbeatMs, lease_ms: leaseMs };
}

function reconcile(state: State, member: Member, listed: Set<string>, sameJournal: boolean): void {
  const { node_id } = member.record;
  for (const [id, holding] of member.held) {
    holding.askAt = undefined;
    if (listed.has(id)) continue;
    release(state, member, id);
    const found = locate(state, node_id, id);
    if (!found?.counts) continue;
    // A journal proves that an attempt never began. Pure attempts are in no journal.
    if (sameJournal && found.attempt.effect !== "pure" && !holding.hasStarted)
      afterNoStart(state, found.task, found.attempt);
    else afterLoss(state, found.task, found.attempt, `${node_id} came back without it.`);
  }
  for (const id of listed) {
    if (!member.held.has(id)) hold(member, id);
    const found = locate(state, node_id, id);
    if (!found?.counts) tell(state, member, { type: "attempt.cancel", payload: { attempt_id: id } });
    else if (found.attempt.status === "lost") {
      const { task, attempt } = found;
      Object.assign(attempt, { status: "running", ended_at: undefined, error: undefined });
      task.status = "running";
      state.backlog.remove(task);
      state.save(task);
      state.emit("info", "task.resumed", `${task.capability} is still with ${node_id}`, { unit: task, node: node_id });
    }
  }
}

function withdraw(state: State, member: Member): void {
  state.membersByPeer.delete(member.peer!);
  member.peer = undefined;
  for (const name of member.effects.keys()) {
    const providers = state.providers.get(name);
    providers?.delete(member);
    if (providers?.size === 0) state.providers.delete(name);
  }
  state.registryChanged = true;
}

/** Pure attempts move on at once. The others stay with the node until its lease ends. */
export function goOffline(state: State, member: Member, cause: string): void {
  const { node_id } = member.record;
  withdraw(state, member);
  state.emit(member.draining ? "info" : "warn", "node.offline", `${node_id} ${cause}`, { node: node_id });
  loseAttempts(state, member, `${node_id} ${cause}.`, "pure");
}

export function loseAttempts(state: State, member: Member, cause: string, which: "pure" | "all"): void {
  for (const id of member.held.keys()) {
    const found = locate(state, member.record.node_id, id);
    if (found?.counts && which === "pure" && found.attempt.effect !== "pure") continue;
    release(state, member, id);
    if (found?.counts) afterLoss(state, found.task, found.attempt, cause);
  }
}

function registered(state: State, { peer }: Caller): Member {
  const member = state.membersByPeer.get(peer);
  if (!member) throw new SpokesError("invalid", "Send node.register first.");
  return member;
}

export function drain(state: State, _: Payload<"node.drain">, caller: Caller): Reply<"node.drain"> {
  const member = registered(state, caller);
  member.draining = state.registryChanged = true;
  state.emit("info", "node.draining", `${member.record.node_id} is draining`, { node: member.record.node_id });
  return {};
}

export function recordNodeLog(
  state: State,
  { line, level, msg, attempt_id = "", data }: Payload<"node.log">,
  caller: Caller,
): Reply<"node.log"> {
  const { record } = registered(state, caller);
  checkSize("The log line", data);
  if (line <= record.last_log_line) return {};
  record.last_log_line = line;
  state.save(record);
  state.emit(level, "node.log", msg, {
    unit: locate(state, record.node_id, attempt_id)?.task,
    node: record.node_id,
    data,
  });
  return {};
}

export function viewNode({ record, peer, draining, held }: Member): NodeView {
  const { node_id, node_type, tools, endpoint, slots, labels, sandbox, tier, trouble } = record;
  const activity = held.size > 0 ? "busy" : "idle";
  return {
    node_id,
    node_type,
    capabilities: tools.map(({ name }) => name),
    endpoint,
    status: peer === undefined || trouble?.kind === "out" ? "offline" : draining ? "draining" : activity,
    slots,
    running: held.size,
    labels,
    sandbox,
    tier,
    trouble,
    tools,
  };
}
