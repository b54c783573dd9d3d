import { refusal, success } from "../../protocol/envelope.ts";
import { SpokesError } from "../../protocol/errors.ts";
import type { Operation, Payload } from "../../protocol/messages.ts";
import { assignQueuedTasks, hold } from "./attempts.ts";
import { authorize, type Target } from "./authorize.ts";
import { handlers, recordsUsedBy, type Command, type Handler, type StoreRead } from "./commands.ts";
import { sweepIntervalMs, sweepNodes } from "./leases.ts";
import { isOpen, isUnit, type StoredRecord, type Task } from "./records.ts";
import { enrol, goOffline } from "./registry.ts";
import type { Settings } from "./settings.ts";
import { State, type Effects } from "./state.ts";
import { lineUp, ringAlarms } from "./tasks.ts";
import { answerWaiters, dropWaitersOf } from "./waiters.ts";
import { advanceRuns } from "./workflow/runs.ts";

export type CoreCommand = Exclude<Command, { type: StoreRead }>;

/**
 * The decisions of one namespace, with no I/O and no clock of its own.
 * A turn is `missing`, `admit`, `begin`, any number of commands, and `finish`.
 */
export class Core {
  readonly state: State;
  private sweptAt: number;

  /** `records` are the live ones, and the whole tree of each. */
  constructor(settings: Settings, records: StoredRecord[], now: number) {
    this.state = new State(settings, now);
    this.sweptAt = now;
    this.admit(records);
    for (const unit of this.state.units.values()) {
      if (!isOpen(unit)) continue;
      if (unit.kind === "run") this.state.runsToAdvance.add(unit);
      else this.resume(unit);
    }
  }

  /** When a turn is due even if nothing arrives. */
  get wakeAt(): number {
    return Math.min(this.sweptAt + sweepIntervalMs(this.state), this.state.alarms.peek()?.at ?? Infinity);
  }

  /** What the load phase must look for in the store. */
  missing(commands: CoreCommand[]): { ids: string[]; keys: string[]; pages: Payload<"runs.list">[] } {
    const { units, unitsByKey } = this.state;
    const used = commands.map(recordsUsedBy);
    return {
      ids: used.flatMap(({ ids }) => ids.filter((id) => !units.has(id))),
      keys: used.flatMap(({ key }) => (key === undefined || unitsByKey.has(key) ? [] : [key])),
      pages: commands.flatMap(({ type, payload }) => (type === "runs.list" ? [payload] : [])),
    };
  }

  admit(records: StoredRecord[], listed: StoredRecord[] = []): void {
    const { state } = this;
    state.listed = listed.filter((record) => record.kind === "run");
    const units = records.filter(isUnit).sort((a, b) => a.depth - b.depth || (a.id < b.id ? -1 : 1));
    for (const unit of units) if (!state.units.has(unit.id)) state.add(unit);
    for (const record of records) {
      if (record.kind === "repository" || record.kind === "bundle") state.code.set(record.id, record);
      else if (record.kind === "node" && !state.members.has(record.node_id)) enrol(state, record);
      else if (record.kind === "token" && record.revoked_at === undefined && !state.tokens.has(record.id))
        state.tokens.set(record.id, record);
    }
  }

  begin(now: number): void {
    this.state.now = now;
    ringAlarms(this.state);
  }

  /** Any error that escapes is a fault of the hub, and this core must then be dropped. */
  handle({ type, payload, caller, wantsReply }: CoreCommand): void {
    const { state } = this;
    const member = state.membersByPeer.get(caller.peer);
    if (member) member.heardAt = state.now;
    state.actor = caller.principal.name;
    try {
      authorize(state, caller.principal, type, payload as Target);
      const reply = (handlers[type] as Handler<Operation>)(state, payload, caller);
      if (reply && wantsReply) state.send(caller.peer, success(caller.messageId, reply));
    } catch (error) {
      if (!(error instanceof SpokesError)) throw error;
      state.send(caller.peer, refusal(caller.messageId, error));
    } finally {
      state.actor = "hub";
    }
  }

  disconnect(peer: number): void {
    const member = this.state.membersByPeer.get(peer);
    if (member) goOffline(this.state, member, member.draining ? "has stopped" : "disconnected");
    dropWaitersOf(this.state, peer);
  }

  finish(): Effects {
    const { state } = this;
    const sinceSweepMs = state.now - this.sweptAt;
    if (sinceSweepMs < 0 || sinceSweepMs >= sweepIntervalMs(state)) {
      sweepNodes(state, sinceSweepMs);
      this.sweptAt = state.now;
    }
    advanceRuns(state);
    assignQueuedTasks(state);
    answerWaiters(state);
    return state.takeEffects();
  }

  private resume(task: Task): void {
    const { state } = this;
    if (task.deadline_at !== undefined) state.alarms.push({ at: task.deadline_at, taskId: task.id });
    if (task.status === "queued") lineUp(state, task);
    const attempt = task.attempts.at(-1);
    const member = attempt?.status === "running" && state.members.get(attempt.node_id);
    if (member) hold(member, attempt.id);
  }
}
