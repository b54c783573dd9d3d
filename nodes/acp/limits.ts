import { timedOut } from "../runtime/command.ts";

export interface TurnLimits {
  /** How long the agent may show no sign of life. */
  idleMs?: number;
  /** How long one turn may take in all. */
  timeoutMs?: number;
}

const DEFAULT_IDLE_MS = 10 * 60_000;
export const DEFAULT_TIMEOUT_MS = 60 * 60_000;

/** A test suite that the agent runs is silent until it ends. */
const TOOL_PATIENCE = 2;

/** Aborts its signal, with the error to report, when a turn passes one of its limits. */
export class Deadlines {
  private readonly control = new AbortController();
  readonly signal: AbortSignal = this.control.signal;
  private readonly idleMs: number;
  private readonly overall: NodeJS.Timeout;
  private idle?: NodeJS.Timeout;

  constructor({ idleMs = DEFAULT_IDLE_MS, timeoutMs = DEFAULT_TIMEOUT_MS }: TurnLimits) {
    this.idleMs = idleMs;
    this.overall = this.abortAfter("The agent worked", timeoutMs);
    this.noteActivity(false);
  }

  noteActivity(isToolRunning: boolean): void {
    clearTimeout(this.idle);
    this.idle = isToolRunning
      ? this.abortAfter("The agent waited on a tool", TOOL_PATIENCE * this.idleMs)
      : this.abortAfter("The agent was silent", this.idleMs);
  }

  clear(): void {
    clearTimeout(this.overall);
    clearTimeout(this.idle);
  }

  private abortAfter(what: string, ms: number): NodeJS.Timeout {
    return setTimeout(() => this.control.abort(timedOut(what, ms)), ms);
  }
}
