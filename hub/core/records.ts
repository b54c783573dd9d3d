// Everything that the hub stores. These shapes are the stored format: a change needs a migration.
import type { Failure } from "../../protocol/errors.ts";
import type { CapabilityOffer, StoredBundle, TaskOptions, ToolResult } from "../../protocol/values.ts";
import type { AttemptView, NodeTrouble, StepStatus } from "../../protocol/views.ts";
import type { Workflow } from "./workflow/definition.ts";

export type Role = "owner" | "member" | "node" | "invite";

export interface Principal {
  /** For a node, its id. */
  name: string;
  role: Role;
}

/** The place of a task or child run in its run. A lane is one item of a step; a plain step has one lane. */
export interface Origin {
  step: string;
  lane: number;
  iteration: number;
  generation: number;
  /** The other lanes whose work it started from. */
  built_on?: number[];
}

/** What tasks and runs have in common. They form trees, which are in memory whole or not at all. */
interface UnitBase {
  id: string;
  /** The top of the tree; absent on the top itself. */
  root_id?: string;
  parent_id?: string;
  /** The nearest run above, or this one, that is an item of a fan-out. */
  item_id?: string;
  depth: number;
  origin?: Origin;
  /** A retry has replaced it: its run no longer looks at it. */
  superseded?: boolean;
  key?: string;
  /** The hash of what was submitted under `key`. */
  fingerprint?: string;
  /** The keys of the retries, approvals and answers so far, so that one sent twice acts once. */
  requests?: string[];
  submitter: Principal;
  traceparent?: string;
  /** How often it has been retried by a person. */
  generation: number;
  created_at: number;
  ended_at?: number;
}

export interface Attempt extends AttemptView {
  /** Its node's last word has been stored. */
  reported?: boolean;
  question?: { number: number; text: string; answered?: { answer: unknown } };
}

export interface Task extends UnitBase {
  kind: "task";
  /** `in_doubt`: nobody knows whether the last attempt took effect. */
  status: "queued" | "running" | "in_doubt" | "succeeded" | "failed" | "cancelled";
  capability: string;
  input: unknown;
  options: TaskOptions;
  attempts: Attempt[];
  not_before?: number;
  deadline_at?: number;
  checkpoint?: unknown;
  result?: ToolResult;
  error?: Failure;
}

export interface LaneResult {
  status: Exclude<StepStatus, "running">;
  output: unknown;
  reasons: string[];
  iterations: number;
  /** It stopped at its repeat limit, so a retry carries on from there. */
  exhausted?: boolean;
  /** It is held only because a lane that it depends on is. */
  provisional?: boolean;
}

export interface StepProgress {
  status: StepStatus;
  reasons: string[];
  /** What `for_each` gave when the step began. */
  items?: unknown[];
  /** Null while a lane is open. These follow from the step's units, so a lane's end needs no write of its own. */
  lanes: (LaneResult | null)[];
  /** By lane, the iteration from which the repeat limit counts after a retry. */
  resume_at?: Record<number, number>;
}

export interface Run extends UnitBase {
  kind: "run";
  status: "running" | "ready" | "needs_review" | "failed" | "cancelled";
  title: string;
  workflow: string;
  /** On the top run: every workflow that the tree can use, as it was at submission. */
  pinned?: Record<string, Workflow>;
  input: Record<string, unknown>;
  priority?: number;
  steps: Record<string, StepProgress>;
  output?: Record<string, unknown>;
  reasons: string[];
  /** A person has accepted this end of the run. A retry voids it. */
  acceptance?: { by: string; commit: string | null };
}

export type Unit = Task | Run;

export interface NodeRecord {
  kind: "node";
  id: string;
  node_id: string;
  node_type: string;
  tools: CapabilityOffer[];
  slots: number;
  labels: Record<string, string>;
  sandbox: string;
  endpoint: string;
  journal_id: string;
  last_log_line: number;
  tier: number;
  trouble?: NodeTrouble;
  failures_in_a_row: number;
}

export interface TokenRecord {
  kind: "token";
  /** Made from the hash of the token, which itself is never stored. */
  id: string;
  principal: Principal;
  issued_by: string;
  created_at: number;
  expires_at?: number;
  revoked_at?: number;
}

export interface RepositoryRecord {
  kind: "repository";
  id: string;
  /** Name and commit, the newest first. */
  heads: [string, string][];
}

export interface BundleRecord {
  kind: "bundle";
  id: string;
  bundle: StoredBundle;
}

export type StoredRecord = Unit | NodeRecord | TokenRecord | RepositoryRecord | BundleRecord;

export function isUnit(record: StoredRecord): record is Unit {
  return record.kind === "task" || record.kind === "run";
}

export function isOpen(unit: Unit): boolean {
  return unit.ended_at === undefined;
}

export function rootIdOf(unit: Unit): string {
  return unit.root_id ?? unit.id;
}

/** The top of its tree, if that is a run. */
export function runIdOf(unit: Unit): string | undefined {
  const rootId = rootIdOf(unit);
  return rootId.startsWith("r_") ? rootId : undefined;
}

export function wasTurnedAway({ error }: Attempt): boolean {
  return error?.class === "rate_limit" || error?.class === "node_out";
}

/** An attempt that failed through the work itself, and not because its node could take none. */
export function isTrueFailure(attempt: Attempt): boolean {
  return attempt.status === "failed" && !wasTurnedAway(attempt);
}

export function nodesThatFailed({ attempts, generation }: Task): string[] {
  return attempts
    .filter((attempt) => attempt.generation === generation && isTrueFailure(attempt))
    .map(({ node_id }) => node_id);
}

/** Whether a starting hub must load it. */
export function isLive(record: StoredRecord): boolean {
  if (isUnit(record)) return isOpen(record);
  return record.kind === "node" || (record.kind === "token" && record.revoked_at === undefined);
}
