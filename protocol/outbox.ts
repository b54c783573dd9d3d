import type { WebSocket } from "ws";

const FULL_FRAME_CHARS = 512 * 1024;

/** Packs the envelopes of one tick into as few frames as possible. */
export class Outbox {
  private encoded: string[] = [];
  private chars = 0;

  constructor(private readonly socket: WebSocket) {}

  add(envelope: string): void {
    if (this.chars + envelope.length > FULL_FRAME_CHARS) this.flush();
    if (this.encoded.length === 0) process.nextTick(() => this.flush());
    this.encoded.push(envelope);
    this.chars += envelope.length;
  }

  flush(): void {
    if (this.encoded.length === 0) return;
    this.socket.send(`[${this.encoded.join(",")}]`);
    this.encoded = [];
    this.chars = 0;
  }
}
