// The schemas that several messages share.
import { z } from "zod";
import { ERROR_CLASSES, SpokesError } from "./errors.ts";
import { limits } from "./limits.ts";

function nestsWithin(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => nestsWithin(inner, depth - 1));
}

export const jsonValue = z
  .unknown()
  .refine((value) => nestsWithin(value, limits.valueDepth), `nests deeper than ${limits.valueDepth} levels`);

export const jsonObject = z.record(z.string(), jsonValue);

export const name = z
  .string()
  .regex(/^[\w][\w.-]{0,127}$/, "must be 1 to 128 letters, digits, dots, dashes or underscores");

export const commitId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "must be a full commit id");
export const blobHash = z.string().regex(/^[0-9a-f]{64}$/, "must be a SHA-256 hash in hex");
export const message = z.string().max(limits.messageChars);
export const labels = z.record(name, z.string().max(256));

/** Up to 24 days, the longest that one timer can wait. */
export const durationMs = z
  .int()
  .positive()
  .max(2 ** 31 - 1);

export const effect = z.enum(["pure", "costly", "external"]);
export type Effect = z.infer<typeof effect>;

export const capabilityOffer = z.object({
  name,
  description: message.default(""),
  input_schema: jsonObject.default({ type: "object" }),
  effect: effect.default("external"),
});
export type CapabilityOffer = z.infer<typeof capabilityOffer>;

/** Many languages write a missing value as null. */
export function absentIfNull<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodOptional<z.ZodType<z.output<Schema> | undefined, z.input<Schema> | null>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

const amount = absentIfNull(z.number().nonnegative());

export const usage = z.object({
  credits: amount,
  usd: amount,
  input_tokens: amount,
  output_tokens: amount,
  model_calls: amount,
});
export type Usage = z.infer<typeof usage>;

export function addUsage(total: Usage, more: Usage): void {
  for (const measure of usage.keyof().options) {
    const added = more[measure];
    // Rounded, so that 0.1 and 0.2 credits make 0.3.
    if (added !== undefined) total[measure] = Number(((total[measure] ?? 0) + added).toPrecision(14));
  }
}

export const failure = z.object({
  code: z.string().max(128).default("failed"),
  class: z.enum(ERROR_CLASSES).default("unknown"),
  message,
  retry_after_ms: absentIfNull(durationMs),
});

/** MCP's result of `tools/call`. */
export const toolResult = z.object({
  content: z.array(jsonObject).default([]),
  structuredContent: jsonValue.optional(),
  isError: absentIfNull(z.boolean()),
});
export type ToolResult = z.infer<typeof toolResult>;

export const taskOptions = z.object({
  /** Only this node may run it. */
  node: name.optional(),
  /** This node runs it if it has a free slot. */
  prefer_node: name.optional(),
  labels: labels.optional(),
  /** It goes to the lowest tier of nodes that is at least this, or else to the highest. */
  tier: z.int().min(1).optional(),
  /** Higher goes first. */
  priority: z.int().optional(),
  max_attempts: z.int().min(1).max(100).optional(),
  /** For each attempt. */
  timeout_ms: durationMs.optional(),
  /** For the whole task, counted from its submission. */
  deadline_ms: durationMs.optional(),
});
export type TaskOptions = z.infer<typeof taskOptions>;

/** One exact commit of a repository that the hub holds. */
export const repoRef = z.object({ id: name, commit: commitId });
export type RepoRef = z.infer<typeof repoRef>;

/** How to get `commit`: first get every commit in `requires`, then unbundle `blob`, if there is one. */
export const bundle = z.object({
  commit: commitId,
  requires: z.array(commitId).max(64),
  blob: blobHash.nullable(),
  /** The commits at which a shallow history is cut. */
  shallow: z.array(commitId).max(10_000).default([]),
});
export type Bundle = z.infer<typeof bundle>;

/** `depth` counts the bundles below this one, and `floor` is the commit at the bottom of them. */
export interface StoredBundle extends Bundle {
  depth: number;
  floor: string;
}

/** The first problem with a value, as one line. */
export function describeProblem(error: z.ZodError): string {
  const [issue] = error.issues;
  return issue?.path.length ? `${z.core.toDotPath(issue.path)}: ${issue.message}` : (issue?.message ?? "invalid");
}

/** `what` names the value in the refusal. */
export function parseOrRefuse<Value>(schema: z.ZodType<Value>, value: unknown, what?: string): Value {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new SpokesError("invalid", (what ? `${what}: ` : "") + describeProblem(parsed.error));
  return parsed.data;
}
