// What a handler returned or threw, as the hub will accept it.
import { clip } from "../../common/text.ts";
import { messageOf, TaskError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { jsonValue } from "../../protocol/values.ts";
import type { Outcome } from "./journal.ts";

export function outcomeOfValue(value: unknown): Outcome {
  try {
    const json = JSON.stringify(value) ?? "null";
    const bytes = Buffer.byteLength(json);
    if (bytes > limits.valueBytes)
      throw new Error(`it has ${bytes} bytes, and the limit is ${limits.valueBytes}. Return a blob's hash instead`);
    const { data, error } = jsonValue.safeParse(JSON.parse(json));
    if (error) throw new Error(`it ${error.issues[0]?.message}`);
    return { result: { structuredContent: data } };
  } catch (error) {
    return outcomeOfError(new TaskError(`The output cannot be sent: ${messageOf(error)}.`, { code: "bad_output" }));
  }
}

export function outcomeOfError(error: unknown): Outcome {
  const message = clip(messageOf(error), limits.messageChars);
  if (!(error instanceof TaskError)) return { error: { code: "failed", class: "unknown", message } };
  const { retryAfterMs = 0 } = error;
  const retry_after_ms = retryAfterMs > 0 ? Math.min(Math.ceil(retryAfterMs), 2 ** 31 - 1) : undefined;
  return { error: { code: error.code, class: error.class, message, retry_after_ms } };
}

export function interruption(code: string, message: string): TaskError {
  return new TaskError(message, { code, class: "interrupted" });
}
