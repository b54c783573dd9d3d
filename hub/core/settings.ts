import type { Workflow } from "./workflow/definition.ts";

export interface Timing {
  heartbeatMs: number;
  /** How long a silent node keeps its attempts. */
  leaseMs: number;
  /** How long the hub waits for an ACK before it asks. */
  ackMs: number;
  firstBackoffMs: number;
  longestBackoffMs: number;
  /** How long a rate-limited node rests when it does not say. */
  restMs: number;
  /** How long until a node that is out, or whose breaker has tripped, is tried again. */
  probeMs: number;
}

export const DEFAULT_TIMING: Timing = {
  heartbeatMs: 5000,
  leaseMs: 120_000,
  ackMs: 5000,
  firstBackoffMs: 1000,
  longestBackoffMs: 60_000,
  restMs: 60_000,
  probeMs: 300_000,
};

export const DEFAULT_MAX_ATTEMPTS = 3;

/** All that the core takes from outside, apart from commands and the time. */
export interface Settings {
  namespace: string;
  timing: Timing;
  workflows: Record<string, Workflow>;
  /** The address that invites name. */
  publicUrl: () => string;
  random: () => number;
  newId: (nowMs: number) => string;
  newSecret: () => string;
}
