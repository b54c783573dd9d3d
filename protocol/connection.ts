import { EventEmitter } from "node:events";
import { WebSocket } from "ws";
import { safeHubUrl, unreachable, webSocketSpelling, type HubAccess } from "./address.ts";
import { encode, type Draft, type Envelope, type Refusal } from "./envelope.ts";
import { SpokesError } from "./errors.ts";
import { readRefusal } from "./http.ts";
import { limits, PING_MS, SUBPROTOCOL } from "./limits.ts";
import type { HubNotice, Operation, Reply, Request } from "./messages.ts";
import { Outbox } from "./outbox.ts";

const LONGEST_REDIAL_MS = 2000;

export interface RequestOptions {
  key?: string;
  signal?: AbortSignal;
  /** Fail with `unreachable` when this socket ends, instead of being sent again on the next. */
  once?: boolean;
}

/** What the client and the node runtime need of a transport. */
export interface Link {
  request<Type extends Operation>(type: Type, payload: Request<Type>, options?: RequestOptions): Promise<Reply<Type>>;
  /** Sends a notice, or drops it while the hub is away. */
  notify<Type extends Operation>(type: Type, payload: Request<Type>): void;
}

interface Pending {
  encoded: string;
  once?: boolean;
  resolve: (reply: never) => void;
  reject: (error: unknown) => void;
}

interface ConnectionEvents {
  /** Whatever a listener sends goes out before the requests that are sent again. */
  up: [];
  down: [];
  notice: [HubNotice];
  closed: [SpokesError];
}

/** A WebSocket that redials, and repeats each unanswered request. Every request is therefore idempotent. */
export class Connection extends EventEmitter<ConnectionEvents> implements Link {
  private readonly pending = new Map<string, Pending>();
  private socket?: WebSocket;
  private outbox?: Outbox;
  private redialTimer?: NodeJS.Timeout;
  private ending?: SpokesError;
  private sent = 0;

  constructor(private readonly access: HubAccess) {
    super();
  }

  get isUp(): boolean {
    return this.outbox !== undefined;
  }

  /** Dials once. After a first success, the connection keeps itself up until `close`. */
  async open(): Promise<void> {
    const socket = new WebSocket(webSocketSpelling(safeHubUrl(this.access)), SUBPROTOCOL, {
      headers: { authorization: `Bearer ${this.access.token}` },
      ca: this.access.ca,
      handshakeTimeout: PING_MS,
      perMessageDeflate: false,
      maxPayload: 0,
    });
    this.socket = socket;
    await new Promise<void>((resolve, reject) => {
      socket.on("error", (error) => reject(unreachable(this.access, error)));
      socket.on("unexpected-response", (_, response) => {
        void readRefusal(this.access, response)
          .then(reject)
          .finally(() => socket.terminate());
      });
      socket.on("open", () => {
        this.attach(socket);
        resolve();
      });
    });
  }

  request<Type extends Operation>(
    type: Type,
    payload: Request<Type>,
    options: RequestOptions = {},
  ): Promise<Reply<Type>> {
    const { key, signal, once } = options;
    return new Promise((resolve, reject) => {
      if (this.ending) throw this.ending;
      signal?.throwIfAborted();
      const id = String(++this.sent);
      const encoded = this.encode(id, { type, idempotency_id: key, status: "request", payload });
      const pending: Pending = { encoded, once, resolve, reject };
      this.pending.set(id, signal ? this.abortable(id, pending, signal) : pending);
      this.outbox?.add(encoded);
    });
  }

  notify<Type extends Operation>(type: Type, payload: Request<Type>): void {
    this.outbox?.add(this.encode(String(++this.sent), { type, status: "notice", payload }));
  }

  async close(reason = new SpokesError("closed", "The connection to the hub was closed.")): Promise<void> {
    if (this.ending) return;
    this.ending = reason;
    clearTimeout(this.redialTimer);
    for (const { reject } of this.pending.values()) reject(reason);
    this.pending.clear();
    const { socket } = this;
    if (socket && socket.readyState !== WebSocket.CLOSED) {
      this.outbox?.flush();
      const impatience = setTimeout(() => socket.terminate(), 1000);
      await new Promise((resolve) => socket.once("close", resolve).close());
      clearTimeout(impatience);
    }
    this.emit("closed", reason);
  }

  private encode(id: string, draft: Draft): string {
    const encoded = encode(id, Date.now(), { target: "hub", ...draft });
    // The hub would hang up on it, and it would be sent again for ever.
    if (Buffer.byteLength(encoded) > limits.frameBytes - 2) {
      throw new SpokesError("too_large", `A message may have ${limits.frameBytes} bytes. Send large data as a blob.`);
    }
    return encoded;
  }

  private abortable(id: string, pending: Pending, signal: AbortSignal): Pending {
    const abort = (): void => {
      this.pending.delete(id);
      pending.reject(signal.reason);
    };
    signal.addEventListener("abort", abort, { once: true });
    const settling =
      <Value>(settle: (value: Value) => void) =>
      (value: Value) => {
        signal.removeEventListener("abort", abort);
        settle(value);
      };
    return { ...pending, resolve: settling(pending.resolve), reject: settling(pending.reject) };
  }

  private attach(socket: WebSocket): void {
    const silence = setTimeout(() => socket.terminate(), 3 * PING_MS);
    socket.on("ping", () => silence.refresh());
    socket.on("message", (frame: Buffer) => {
      silence.refresh();
      for (const envelope of JSON.parse(frame.toString()) as Envelope[]) this.receive(envelope);
    });
    socket.on("close", () => {
      clearTimeout(silence);
      this.detach();
    });
    const unanswered = [...this.pending.values()];
    const outbox = (this.outbox = new Outbox(socket));
    this.emit("up");
    for (const { encoded } of unanswered) outbox.add(encoded);
  }

  private detach(): void {
    this.outbox = undefined;
    if (this.ending) return;
    for (const [id, { once, reject }] of this.pending) {
      if (!once) continue;
      this.pending.delete(id);
      reject(unreachable(this.access, new Error("connection lost")));
    }
    this.emit("down");
    this.redial(50);
  }

  private redial(delayMs: number): void {
    const dial = (): Promise<void> =>
      this.open().catch(async (error: SpokesError) => {
        if (error.code !== "unreachable") await this.close(error);
        else if (!this.ending) this.redial(Math.min(delayMs * 2, LONGEST_REDIAL_MS));
      });
    this.redialTimer = setTimeout(() => void dial(), delayMs * (0.5 + Math.random() / 2));
  }

  private receive({ header, payload, status }: Envelope): void {
    if (status === "notice") {
      this.emit("notice", { type: header.type, payload } as HubNotice);
      return;
    }
    const id = header.reply_to ?? "";
    const pending = this.pending.get(id);
    // `retry` comes just before the hub hangs up, so the request goes out again with the others.
    if (!pending || status === "retry") return;
    this.pending.delete(id);
    if (status === "success") pending.resolve(payload as never);
    else pending.reject(new SpokesError((payload as Refusal).code, (payload as Refusal).message));
  }
}
