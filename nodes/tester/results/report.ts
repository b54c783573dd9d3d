export type Status = "passed" | "failed" | "skipped";

/** A test as its runner names it. An entry without names stands for its whole file. */
export interface Entry {
  file?: string;
  names: string[];
  status: Status;
  message?: string;
}

export interface Report {
  runner: string;
  entries: Entry[];
  problems: string[];
}

export type Lines = AsyncIterable<string> | Iterable<string>;

export const MESSAGE_LIMIT = 2000;

/** Adds a line to a failure text that is not yet full. */
export function extend(message: string | undefined, line: string): string {
  const text = message ?? "";
  return text.length < MESSAGE_LIMIT ? `${text}${line.slice(0, MESSAGE_LIMIT)}\n` : text;
}
