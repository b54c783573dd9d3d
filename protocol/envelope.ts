import type { ErrorCode, SpokesError } from "./errors.ts";

export interface Header {
  message_id: string;
  type: string;
  /** Stamped by the hub from the token; whatever a peer writes here is ignored. */
  source?: string;
  target?: string;
  timestamp: number;
  idempotency_id?: string;
  reply_to?: string;
  traceparent?: string;
}

/** `request` wants a reply and `notice` does not. After `retry`, the same request may be sent again. */
export type Status = "request" | "notice" | "success" | "failure" | "retry";

export interface Envelope<Payload = unknown> {
  header: Header;
  payload: Payload;
  status: Status;
}

export interface Refusal {
  code: ErrorCode;
  message: string;
}

/** An envelope before a channel gives it its id and time. */
export interface Draft extends Omit<Header, "message_id" | "timestamp"> {
  status: Status;
  payload: unknown;
}

export function success(replyTo: string, payload: unknown): Draft {
  return { type: "reply", reply_to: replyTo, status: "success", payload };
}

export function refusal(replyTo: string | undefined, { code, message }: SpokesError): Draft {
  return { type: "reply", reply_to: replyTo, status: "failure", payload: { code, message } satisfies Refusal };
}

export function encode(messageId: string, timestamp: number, { status, payload, ...header }: Draft): string {
  return JSON.stringify({ header: { message_id: messageId, timestamp, ...header }, payload, status });
}
