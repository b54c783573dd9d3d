import TinyQueue from "tinyqueue";
import type { Draft } from "../../protocol/envelope.ts";
import { SpokesError } from "../../protocol/errors.ts";
import type { Effect } from "../../protocol/values.ts";
import { LEVELS, type EventBody, type LevelName } from "../../protocol/views.ts";
import { Backlog } from "./backlog.ts";
import { isOpen, rootIdOf, runIdOf } from "./records.ts";
import type {
  BundleRecord,
  NodeRecord,
  Principal,
  RepositoryRecord,
  Run,
  StoredRecord,
  TokenRecord,
  Unit,
} from "./records.ts";
import type { Settings } from "./settings.ts";

/** Who sent a command, and where its reply goes. */
export interface Caller {
  peer: number;
  messageId: string;
  principal: Principal;
  endpoint: string;
  key?: string;
  traceparent?: string;
}

/** An attempt that takes up one of a node's slots. */
export interface Holding {
  /** When to ask about it; absent once the node has acknowledged it. */
  askAt?: number;
  hasStarted?: boolean;
  outputTail: string;
  outputLength: number;
}

/** A node as the running hub knows it. */
export interface Member {
  record: NodeRecord;
  effects: Map<string, Effect>;
  /** Its connection, while it is online. */
  peer?: number;
  heardAt: number;
  draining: boolean;
  held: Map<string, Holding>;
}

export interface Waiter {
  caller: Caller;
  seen: string[];
}

export interface PendingEvent {
  rootId?: string;
  body: EventBody;
}

/** What one turn produced. Nothing in `messages` may leave before the rest is on disk. */
export interface Effects {
  records: Set<StoredRecord>;
  events: PendingEvent[];
  messages: { peer: number; draft: Draft }[];
  hangUps: number[];
}

export interface Subject {
  unit?: Unit;
  node?: string;
  data?: Record<string, unknown>;
}

export function noSuchUnit(id: string): SpokesError {
  return new SpokesError("not_found", `There is no run or task "${id}". \`spokes runs\` lists the runs.`);
}

function noEffects(): Effects {
  return { records: new Set(), events: [], messages: [], hangUps: [] };
}

/** The memory of one namespace: open work, and whatever the load phase brought in for this turn. */
export class State {
  readonly units = new Map<string, Unit>();
  readonly unitsByKey = new Map<string, Unit>();
  readonly members = new Map<string, Member>();
  readonly membersByPeer = new Map<number, Member>();
  /** Online nodes by capability, the one that has gone longest without a task first. */
  readonly providers = new Map<string, Set<Member>>();
  readonly tokens = new Map<string, TokenRecord>();
  readonly code = new Map<string, RepositoryRecord | BundleRecord>();
  readonly backlog = new Backlog();
  /** When to look at a task again: the end of a backoff, or a deadline. */
  readonly alarms = new TinyQueue<{ at: number; taskId: string }>([], (a, b) => a.at - b.at);
  readonly waiters = new Map<string, Waiter[]>();
  /** By attempt, the request that waits for an answer to its question. */
  readonly askers = new Map<string, Caller>();
  /** The runs that wait for a unit which another run has started in a `shared` step. */
  readonly sharers = new WeakMap<Unit, Set<Run>>();
  readonly runsToAdvance = new Set<Run>();
  /** Units that changed or were loaded in this turn, and all above them. */
  readonly touched = new Set<Unit>();
  /** Top runs, without their trees, that this turn's listings asked for. */
  listed: Run[] = [];
  registryChanged = false;
  actor = "hub";
  private readonly children = new Map<string, Unit[]>();
  private effects = noEffects();

  constructor(
    readonly settings: Settings,
    public now: number,
  ) {}

  /** Parents must be added before their children. */
  add(unit: Unit): void {
    this.units.set(unit.id, unit);
    if (unit.key) this.unitsByKey.set(unit.key, unit);
    if (unit.parent_id) {
      const siblings = this.children.get(unit.parent_id);
      if (siblings) siblings.push(unit);
      else this.children.set(unit.parent_id, [unit]);
    }
    this.touch(unit);
  }

  unit(id: string): Unit {
    const unit = this.units.get(id);
    if (!unit) throw noSuchUnit(id);
    return unit;
  }

  parentOf(unit: Unit): Unit | undefined {
    return unit.parent_id === undefined ? undefined : this.units.get(unit.parent_id);
  }

  childrenOf(unit: Unit): readonly Unit[] {
    return this.children.get(unit.id) ?? [];
  }

  /** The unit and all below it, leaving out the branches that `enter` turns down. */
  *descend(unit: Unit, enter: (child: Unit) => boolean = () => true): Generator<Unit> {
    yield unit;
    for (const child of this.childrenOf(unit)) if (enter(child)) yield* this.descend(child, enter);
  }

  save(record: StoredRecord): void {
    this.effects.records.add(record);
    if (record.kind === "task" || record.kind === "run") this.touch(record);
  }

  emit(level: LevelName, type: string, msg: string, { unit, node, data }: Subject = {}): void {
    const rootId = unit && rootIdOf(unit);
    const body: EventBody = {
      level: LEVELS[level],
      time: this.now,
      type,
      msg,
      actor: this.actor,
      run_id: unit && runIdOf(unit),
      item_id: unit?.item_id,
      task_id: unit?.kind === "task" ? unit.id : undefined,
      node_id: node,
      data,
    };
    this.effects.events.push({ rootId, body });
  }

  send(peer: number | undefined, draft: Draft): void {
    if (peer !== undefined) this.effects.messages.push({ peer, draft });
  }

  hangUp(peer: number): void {
    this.effects.hangUps.push(peer);
  }

  /** Ends the turn: finished trees leave memory. */
  takeEffects(): Effects {
    for (const unit of this.touched) if (!unit.parent_id && !isOpen(unit)) this.forget(unit);
    this.touched.clear();
    this.code.clear();
    this.listed = [];
    this.registryChanged = false;
    const { effects } = this;
    this.effects = noEffects();
    return effects;
  }

  touch(unit: Unit): void {
    for (let next: Unit | undefined = unit; next && !this.touched.has(next); next = this.parentOf(next))
      this.touched.add(next);
  }

  private forget(unit: Unit): void {
    for (const child of this.childrenOf(unit)) this.forget(child);
    this.children.delete(unit.id);
    this.units.delete(unit.id);
    if (unit.key) this.unitsByKey.delete(unit.key);
  }
}
