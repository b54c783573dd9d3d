/** The WebSocket subprotocol that names this version of the wire. */
export const SUBPROTOCOL = "spokes.v1";

export const DEFAULT_PORT = 7431;

const MIB = 1024 * 1024;

export const limits = {
  frameBytes: 16 * MIB,
  /** A task's or run's input, and a result, as JSON. */
  valueBytes: 4 * MIB,
  valueDepth: 64,
  blobBytes: 4096 * MIB,
  /** Unfinished tasks and runs of one namespace. */
  backlog: 250_000,
  workflowSteps: 200,
  items: 1000,
  repeats: 2000,
  fixes: 100,
  /** Runs within runs, and tasks submitted by tasks. */
  nesting: 16,
  /** The tail of an attempt's output that the hub keeps while it runs. */
  liveOutputChars: 64 * 1024,
  /** An attempt's sealed log: its start and its end. */
  logChars: 4 * MIB,
  messageChars: 8000,
} as const;

/** The hub pings at this pace, and either side drops a socket that stays silent for three rounds. */
export const PING_MS = 10_000;
