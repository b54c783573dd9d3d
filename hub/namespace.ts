import { EventEmitter } from "node:events";
import { setImmediate as nextTurn, setTimeout as pause } from "node:timers/promises";
import type { Logger } from "../common/log.ts";
import { refusal, type Draft } from "../protocol/envelope.ts";
import { messageOf, SpokesError } from "../protocol/errors.ts";
import { authorize, type Action, type Target } from "./core/authorize.ts";
import { Core, type CoreCommand } from "./core/core.ts";
import type { Principal } from "./core/records.ts";
import type { Settings } from "./core/settings.ts";
import type { State } from "./core/state.ts";
import { authenticate } from "./core/tokens.ts";
import { chainEvents, EMPTY_CHAIN } from "./event-chain.ts";
import { readRecords, readTrees, toRow } from "./loading.ts";
import type { ChainHead, EventRow, Store } from "./store/store.ts";

const MOST_INPUTS_PER_TURN = 4096;
const LONGEST_RELOAD_PAUSE_MS = 2000;

/** The far end of a door. */
export interface Peer {
  send(draft: Draft): void;
  hangUp(): void;
}

type Input = CoreCommand | { type: "disconnect"; peer: number } | { type: "internal"; act: (state: State) => void };

export function unavailable(): SpokesError {
  return new SpokesError(
    "unreachable",
    "The hub is starting, or cannot use its store. Try again, and see the hub's own output.",
  );
}

/** The one writer of a namespace. All that arrives during a turn shares the next commit, and replies leave after it. */
export class Namespace extends EventEmitter<{ committed: [EventRow[]] }> {
  head: ChainHead = EMPTY_CHAIN;
  private core?: Core;
  private epoch = 0;
  private inbox: Input[] = [];
  private readonly peers = new Map<number, Peer>();
  private peerCount = 0;
  private working?: Promise<void>;
  private alarm?: { at: number; timer: NodeJS.Timeout };
  private isClosed = false;

  constructor(
    readonly store: Store,
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    super();
    this.setMaxListeners(0);
  }

  get name(): string {
    return this.settings.namespace;
  }

  get isReady(): boolean {
    return this.core !== undefined && !this.isClosed;
  }

  async open(): Promise<void> {
    const { epoch, head = EMPTY_CHAIN } = await this.store.claim(this.name);
    const records = await readTrees(this.store, this.name, { by: "live" });
    [this.epoch, this.head, this.core] = [epoch, head, new Core(this.settings, records, Date.now())];
    this.wake();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.working;
    this.drop();
  }

  authenticate(token: string): Principal | undefined {
    return authenticate(this.state(), token, Date.now());
  }

  /** For what a door does without a command: connecting, blobs, and reading history. */
  authorize(principal: Principal, action: Action, target?: Target): void {
    authorize(this.state(), principal, action, target);
  }

  attach(peer: Peer): number {
    this.state();
    this.peers.set(++this.peerCount, peer);
    return this.peerCount;
  }

  detach(peer: number): void {
    if (this.peers.delete(peer)) this.enqueue({ type: "disconnect", peer });
  }

  submit(command: CoreCommand): void {
    // A peer that was hung up on repeats its requests on its next connection.
    if (this.peers.has(command.caller.peer)) this.enqueue(command);
  }

  /** Runs the hub's own change in a turn, and resolves when that is on disk. */
  async change<Value>(act: (state: State) => Value): Promise<Value> {
    const core = this.core;
    const values: Value[] = [];
    this.enqueue({ type: "internal", act: (state) => values.push(act(state)) });
    await this.working;
    if (values.length === 0 || this.core !== core) throw unavailable();
    return values[0]!;
  }

  private state(): State {
    if (!this.core || this.isClosed) throw unavailable();
    return this.core.state;
  }

  private enqueue(input: Input): void {
    this.inbox.push(input);
    this.wake();
  }

  private wake(): void {
    if (!this.isClosed) this.working ??= this.work();
  }

  private async work(): Promise<void> {
    do {
      await nextTurn();
      const batch = this.inbox.splice(0, MOST_INPUTS_PER_TURN);
      await this.turn(this.core!, batch).catch((error: unknown) => this.recover(error, batch));
    } while (this.inbox.length > 0 && !this.isClosed);
    this.working = undefined;
    this.setAlarm();
  }

  private async turn(core: Core, batch: Input[]): Promise<void> {
    const { ids, keys, pages } = core.missing(batch.filter((input) => "caller" in input));
    core.admit(
      await readTrees(this.store, this.name, { by: "id", values: ids }, { by: "key", values: keys }),
      await readRecords(this.store, this.name, ...pages.map((page) => ({ by: "top_runs" as const, ...page }))),
    );
    core.begin(Date.now());
    for (const input of batch) this.apply(core, input);
    const { records, events, messages, hangUps } = core.finish();
    if (records.size > 0 || events.length > 0) {
      const chained = chainEvents(this.head, events);
      await this.store.commit(this.name, this.epoch, [...records].map(toRow), chained);
      this.head = chained.at(-1) ?? this.head;
      if (chained.length > 0) this.emit("committed", chained);
    }
    for (const { peer, draft } of messages) this.peers.get(peer)?.send(draft);
    for (const peer of hangUps) {
      this.peers.get(peer)?.hangUp();
      this.detach(peer);
    }
  }

  private apply(core: Core, input: Input): void {
    if (input.type === "disconnect") return core.disconnect(input.peer);
    if (input.type === "internal") return input.act(core.state);
    try {
      core.handle(input);
    } catch (error) {
      // Answered, or its sender would bring the same fault back after every reload.
      const fault = new SpokesError("internal", `The hub failed on this request: ${messageOf(error)}`);
      this.peers.get(input.caller.peer)?.send(refusal(input.caller.messageId, fault));
      throw error;
    }
  }

  /** Memory may now be ahead of the disk, so it is thrown away. Peers reconnect and repeat what was not answered. */
  private async recover(cause: unknown, batch: Input[]): Promise<void> {
    this.log.error({ err: cause }, `a turn failed, so the hub reloads from its store: ${messageOf(cause)}`);
    for (const input of batch) {
      if (!("caller" in input) || !input.wantsReply) continue;
      this.peers.get(input.caller.peer)?.send({ ...refusal(input.caller.messageId, unavailable()), status: "retry" });
    }
    this.drop();
    for (let pauseMs = 50; !this.core && !this.isClosed; pauseMs = Math.min(2 * pauseMs, LONGEST_RELOAD_PAUSE_MS)) {
      await pause(pauseMs);
      await this.open().catch((error: unknown) => this.log.error(`cannot reload from the store: ${messageOf(error)}`));
    }
  }

  private drop(): void {
    clearTimeout(this.alarm?.timer);
    this.core = this.alarm = undefined;
    const peers = [...this.peers.values()];
    this.peers.clear();
    this.inbox = [];
    for (const peer of peers) peer.hangUp();
  }

  private setAlarm(): void {
    const at = this.core?.wakeAt;
    if (at === undefined || this.isClosed || at === this.alarm?.at) return;
    clearTimeout(this.alarm?.timer);
    const ring = (): void => {
      this.alarm = undefined;
      this.wake();
    };
    this.alarm = { at, timer: setTimeout(ring, at - Date.now()) };
  }
}
