// What the hub tells its clients about tasks, runs, nodes and events.
import type { Failure } from "./errors.ts";
import type { CapabilityOffer, Effect, Usage } from "./values.ts";

export type WaitingReason = "no_node" | "approval" | "input" | "quota" | "budget" | "unknown_outcome";

export interface Waiting {
  task_id: string;
  capability: string;
  reason: WaitingReason;
  message: string;
}

/** Summed usage. `unpriced_attempts` counts costly attempts that reported no price: unknown is not zero. */
export interface Cost extends Usage {
  unpriced_attempts: number;
}

export interface AttemptView {
  id: string;
  node_id: string;
  effect: Effect;
  generation: number;
  /** `lost`: its node went silent. `unstarted`: its node never began it. */
  status: "running" | "succeeded" | "failed" | "cancelled" | "lost" | "unstarted";
  started_at: number;
  ended_at?: number;
  error?: Failure;
  usage?: Usage;
  /** The blob that holds its output. */
  log?: string;
}

export type TaskStatus = "queued" | "waiting" | "running" | "succeeded" | "failed" | "cancelled";

export interface TaskView {
  kind: "task";
  id: string;
  status: TaskStatus;
  reason?: WaitingReason;
  waiting: Waiting[];
  capability: string;
  run_id?: string;
  output: unknown;
  error: Failure | null;
  attempts: AttemptView[];
  cost: Cost;
  created_at: number;
  ended_at?: number;
}

export type RunStatus = "queued" | "waiting" | "running" | "ready" | "needs_review" | "failed" | "cancelled";

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface RunSummary {
  /** Null for an item that has not started. */
  id: string | null;
  title: string;
  status: RunStatus;
  branch: string | null;
  commit: string | null;
  fix_rounds: number;
  tests: TestCounts | null;
  reasons: string[];
  /** The person who accepted its commit after the gate had held it. */
  accepted_by: string | null;
  created_at?: number;
  ended_at?: number;
}

export type StepStatus = "running" | "succeeded" | "held" | "failed" | "cancelled" | "skipped" | "blocked";

/** A task of a run, without its output. `step` is its path from the run. */
export interface RunTask extends Pick<TaskView, "id" | "status" | "capability" | "error" | "attempts"> {
  step: string;
  item_id?: string;
  /** A retry has replaced it. */
  superseded: boolean;
}

export interface ItemView extends RunSummary {
  /** It passed, and needs review only because it builds on an item that does. */
  provisional?: boolean;
  /** It passed alone, but could not be merged with the others. */
  left_out?: boolean;
  output: Record<string, unknown> | null;
  cost: Cost;
  items: ItemView[];
}

export interface RunView extends ItemView {
  kind: "run";
  id: string;
  reason?: WaitingReason;
  waiting: Waiting[];
  /** The run that it is a part of. */
  run_id?: string;
  workflow: string;
  generation: number;
  repo_id: string | null;
  steps: { name: string; status: StepStatus | "pending" }[];
  tasks: RunTask[];
}

export type WorkView = TaskView | RunView;

/** `resting`: rate limit or quota. `out`: it cannot work, as with no login. `tripped`: it keeps failing. */
export interface NodeTrouble {
  kind: "resting" | "out" | "tripped";
  until: number;
  cause: string;
}

export interface NodeView {
  node_id: string;
  node_type: string;
  capabilities: string[];
  tools: CapabilityOffer[];
  endpoint: string;
  status: "idle" | "busy" | "draining" | "offline";
  slots: number;
  running: number;
  labels: Record<string, string>;
  sandbox: string;
  tier: number;
  /** Why it gets no work, or less, and until when. */
  trouble?: NodeTrouble;
}

export const LEVELS = { debug: 20, info: 30, warn: 40, error: 50 } as const;

export type LevelName = keyof typeof LEVELS;

/** A pino line: `level`, `time` and `msg`, with what it is about. */
export interface EventBody {
  level: number;
  time: number;
  type: string;
  msg: string;
  /** The principal whose command caused it, or `hub`. */
  actor: string;
  run_id?: string;
  item_id?: string;
  task_id?: string;
  node_id?: string;
  data?: Record<string, unknown>;
}

export interface EventView extends EventBody {
  seq: number;
  hash: string;
}

export function hasEnded(status: TaskStatus | RunStatus): boolean {
  return status !== "queued" && status !== "waiting" && status !== "running";
}

export function endedWell(status: TaskStatus | RunStatus): boolean {
  return status === "succeeded" || status === "ready";
}

/** What a client passes to `wait` as `seen`, so that the hub answers only with news. */
export function waitingMarks(waiting: Waiting[]): string[] {
  return [...new Set(waiting.map(({ reason, message }) => `${reason} ${message}`))];
}

/** Whether a node that takes work offers it. */
export function isServed(nodes: NodeView[], capability: string): boolean {
  return nodes.some(
    ({ status, capabilities }) => (status === "idle" || status === "busy") && capabilities.includes(capability),
  );
}
