import { readFile } from "node:fs/promises";
import { isMap, isNode, isScalar, LineCounter, parseDocument, type Document } from "yaml";
import { z } from "zod";
import { messageOf, SpokesError } from "../protocol/errors.ts";
import { didYouMean } from "./nearest.ts";

/** An object whose unknown keys are errors that name the nearest known one. */
export function configObject<Shape extends z.ZodRawShape>(
  shape: Shape,
  advice = "",
): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== "unrecognized_keys") return undefined;
      const [key = ""] = issue.keys;
      return `unknown key "${key}".${didYouMean(key, known) || ` The keys here are ${known.join(", ")}.${advice}`}`;
    },
  });
}

export async function readTextFile(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw new SpokesError(
      "invalid",
      `Cannot read ${path}: ${error.code === "ENOENT" ? "no such file" : error.message}.`,
    );
  });
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new SpokesError("invalid", `${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** Reads YAML or JSON. An error gives the file, the line and the cause. */
export function parseConfig<Schema extends z.ZodType>(source: string, path: string, schema: Schema): z.output<Schema> {
  const lines = new LineCounter();
  const document = parseDocument(tidy(source), {
    lineCounter: lines,
    prettyErrors: false,
    logLevel: "error",
    merge: true,
  });
  const refuse = (offset: number, cause: string): never => {
    throw new SpokesError("invalid", `${path}:${lines.linePos(offset).line}: ${cause}`);
  };
  const [malformed] = [...document.errors, ...document.warnings];
  const stray = malformed && /^[ \t]*(```|\/\/)/m.exec(tidy(source));
  if (stray) refuse(stray.index, `${stray[1]} is not YAML or JSON. Remove that line; a comment starts with #.`);
  if (malformed) refuse(malformed.pos[0], `${malformed.message}${quotingAdvice(malformed.code)}`);
  let content: unknown;
  try {
    content = document.toJS() ?? {};
  } catch (error) {
    refuse(0, messageOf(error));
  }
  const parsed = schema.safeParse(content);
  if (parsed.success) return parsed.data;
  // A misspelt key also shows as a missing one; the misspelling is the cause.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  const place = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  return refuse(
    offsetOf(document, place),
    (issue.path.length ? `${z.core.toDotPath(issue.path)}: ` : "") + issue.message,
  );
}

/** Text that was copied from a web page has no-break spaces where YAML needs plain ones. */
function tidy(source: string): string {
  return source
    .replace(/\r(?!\n)/g, "\n")
    .replace(/^[ \u00a0-]*(?:[\w"]+:[ \u00a0]*)?/gm, (start) => start.replaceAll("\u00a0", " "));
}

function quotingAdvice(code: string): string {
  return ["BLOCK_AS_IMPLICIT_KEY", "TAG_RESOLVE_FAILED"].includes(code)
    ? '. Put quotes around a value that contains ": " or starts with "!".'
    : "";
}

/** Where the deepest part of `path` that exists is written. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const found = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(found) && found.range ? found.range[0] : offsetOf(document, path.slice(0, -1));
}
