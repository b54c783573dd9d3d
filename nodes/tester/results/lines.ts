import { createReadStream } from "node:fs";
import type { ZodType } from "zod";
import { jsonIn } from "../../../common/text.ts";

const LINE_LIMIT = 1 << 20;

/** Unlike readline, this cuts overlong lines, so that memory stays bounded whatever a test prints. */
export async function* readLines(path: string): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of createReadStream(path, "utf8") as AsyncIterable<string>) {
    const [first = "", ...others] = chunk.split("\n");
    if (rest.length < LINE_LIMIT) rest += first;
    for (const next of others) {
      yield rest.endsWith("\r") ? rest.slice(0, -1) : rest;
      rest = next;
    }
  }
  if (rest !== "") yield rest;
}

export function parseJson<Value>(schema: ZodType<Value>, text: string): Value | undefined {
  return schema.safeParse(jsonIn(text)).data;
}
