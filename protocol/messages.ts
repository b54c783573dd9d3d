// Every message of the wire. docs/protocol.md is the normative description.
import { z } from "zod";
import { limits } from "./limits.ts";
import * as value from "./values.ts";
import type { EventView, NodeView, RunSummary, RunView, TaskView, WorkView } from "./views.ts";

const id = z.string().min(1).max(256);
const level = z.enum(["debug", "info", "warn", "error"]);

export const envelope = z.object({
  header: z.object({
    message_id: id,
    type: z.string().max(64),
    idempotency_id: id.optional(),
    traceparent: id.optional(),
  }),
  payload: z.unknown().default({}),
  status: z.enum(["request", "notice"]).default("request"),
});

/** What clients and nodes send to the hub. */
export const payloads = {
  "task.submit": value.taskOptions.extend({
    name: value.name,
    arguments: value.jsonValue.default({}),
    /** The attempt on whose behalf a node submits. */
    attempt_id: id.optional(),
    /** Answer as `wait` would. */
    wait: z.boolean().optional(),
  }),
  "run.submit": z.object({
    workflow: z.union([value.name, value.jsonObject]),
    input: value.jsonObject.default({}),
    /** More input, which the key does not cover: it saves work, and does not change what is asked for. */
    hints: value.jsonObject.optional(),
    title: z.string().max(200).optional(),
    priority: z.int().optional(),
    wait: z.boolean().optional(),
  }),
  get: z.object({ id }),
  wait: z.object({ id, seen: z.array(z.string()).default([]) }),
  cancel: z.object({ id }),
  retry: z.object({ id, step: value.name.optional(), input: value.jsonObject.optional() }),
  approve: z.object({ id, commit: value.commitId.nullable(), reason: value.message.optional() }),
  answer: z.object({ id, answer: value.jsonValue }),
  "output.read": z.object({ id, offset: z.int().nonnegative().default(0) }),
  "nodes.list": z.object({}),
  "runs.list": z.object({ limit: z.int().min(1).max(1000).default(50), before: id.optional() }),
  "events.read": z.object({
    after: z.int().nonnegative().default(0),
    /** Start so that this many matching events are left. */
    tail: z.int().min(0).max(100_000).optional(),
    id: id.optional(),
    node: value.name.optional(),
    level: level.default("debug"),
    wait: z.boolean().optional(),
  }),
  "repo.get": z.object({ repo_id: value.name }),
  "bundle.get": z.object({ repo_id: value.name, commit: value.commitId }),
  "bundle.put": z.object({ repo_id: value.name, bundle: value.bundle, head: z.string().max(256).optional() }),
  "invite.create": z.object({ name: value.name.optional(), ttl_ms: value.durationMs.default(3_600_000) }),
  "invite.redeem": z.object({ name: value.name }),
  "node.token": z.object({ node_id: value.name }),
  "node.register": z.object({
    node_type: value.name,
    capabilities: z.array(value.capabilityOffer).max(10_000),
    slots: z.int().min(1).max(100_000).default(1),
    labels: value.labels.default({}),
    /** Higher is more able, and dearer. */
    tier: z.int().min(1).default(1),
    sandbox: value.name.default("none"),
    /** Names the node's journal. While it stays the same, an attempt that the node does not list never started. */
    journal_id: id,
    /** Attempts that are running, or whose result the hub has not confirmed. */
    attempts: z.array(id).default([]),
    draining: z.boolean().default(false),
    /** This is the process's first connection, so its owner may have mended what made it rest. */
    fresh: z.boolean().default(false),
  }),
  "node.heartbeat": z.object({}),
  "node.drain": z.object({}),
  "node.log": z.object({
    /** Grows with each line, so that one sent twice is stored once. */
    line: z.int().nonnegative(),
    level,
    msg: value.message,
    attempt_id: id.optional(),
    data: value.jsonObject.optional(),
  }),
  "attempt.ack": z.object({ attempt_id: id, known: z.boolean().default(true) }),
  "attempt.progress": z.object({
    attempt_id: id,
    message: value.message.optional(),
    usage: value.usage.optional(),
    checkpoint: value.jsonValue.optional(),
  }),
  "attempt.output": z.object({ attempt_id: id, text: z.string().max(limits.liveOutputChars) }),
  "attempt.ask": z.object({ attempt_id: id, number: z.int(), question: value.message }),
  "attempt.result": z
    .object({
      attempt_id: id,
      result: value.absentIfNull(value.toolResult),
      error: value.absentIfNull(value.failure),
      usage: value.absentIfNull(value.usage),
      log: value.absentIfNull(value.blobHash),
    })
    .refine(({ result, error }) => !result !== !error, "needs either result or error"),
};

export type Operation = keyof typeof payloads;

/** A payload as a peer writes it. */
export type Request<Type extends Operation> = z.input<(typeof payloads)[Type]>;

/** A payload as the hub reads it, with defaults filled in. */
export type Payload<Type extends Operation> = z.output<(typeof payloads)[Type]>;

interface Replies {
  "task.submit": TaskView;
  "run.submit": RunView;
  get: WorkView;
  wait: WorkView;
  cancel: WorkView;
  retry: WorkView;
  approve: RunView;
  answer: WorkView;
  "output.read": { attempt_id: string | null; text: string; offset: number };
  "nodes.list": { nodes: NodeView[] };
  "runs.list": { runs: RunSummary[] };
  "events.read": { events: EventView[]; cursor: number; more: boolean };
  "repo.get": { heads: Record<string, string> };
  "bundle.get": { bundle: value.StoredBundle | null };
  "invite.create": { code: string; url: string; expires_at: number };
  "invite.redeem": { token: string; name: string };
  "node.token": { token: string };
  "node.register": { node_id: string; heartbeat_ms: number; lease_ms: number };
  "attempt.ask": { answer: unknown };
  "attempt.result": { accepted: boolean };
}

export type Reply<Type extends Operation> = Type extends keyof Replies ? Replies[Type] : Record<string, never>;

export interface Assignment {
  attempt_id: string;
  task_id: string;
  run_id?: string;
  name: string;
  arguments: unknown;
  submitter: string;
  timeout_ms?: number;
  /** The last checkpoint of an earlier attempt. */
  checkpoint?: unknown;
}

/** What the hub sends to a node unasked. */
export type HubNotice =
  | { type: "attempt.assign"; payload: Assignment }
  | { type: "attempt.query" | "attempt.cancel"; payload: { attempt_id: string } };
