export type ErrorCode =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "too_large"
  | "unreachable"
  | "closed"
  | "internal";

/** A request that was refused or could not be made. The message gives the cause and the next step. */
export class SpokesError extends Error {
  override readonly name: string = "SpokesError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export const ERROR_CLASSES = ["permanent", "transient", "rate_limit", "node_out", "interrupted", "unknown"] as const;

/** Decides whether an attempt is repeated: see docs/protocol.md. */
export type ErrorClass = (typeof ERROR_CLASSES)[number];

export interface Failure {
  code: string;
  class: ErrorClass;
  message: string;
  retry_after_ms?: number;
}

/** A handler throws this to say what kind of failure it met; `call` throws it when a task did not succeed. */
export class TaskError extends Error {
  override readonly name: string = "TaskError";
  readonly code: string;
  readonly class: ErrorClass;
  readonly retryAfterMs?: number;

  constructor(message: string, options: { code?: string; class?: ErrorClass; retryAfterMs?: number } = {}) {
    super(message);
    this.code = options.code ?? "failed";
    this.class = options.class ?? "permanent";
    this.retryAfterMs = options.retryAfterMs;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
