// The text of a Markdown task: its bullet, its box and its fields.
import { headline } from "../../common/text.ts";
import type { Entry } from "./entry.ts";

export const BOX = /^(?:\[\s*([xX✓✔√-]?)\s*\](?!\()|([☑☒✅])|☐)\uFE0F?\s*/u;
const CLOSED = /^~~.*~~\s*([(（].*)?$|[✅✔]\uFE0F?$/u;
const FIELD = /^\s*(?:[-*+]\s+)?\**(id|depends[ _-]on|locks?|依赖)\**\s*[:：]\**\s*(.*)$/i;

export function linesIn(text: string): number {
  return text.split("\n").length - 1;
}

/** Bullets and numbers as word processors and Chinese keyboards write them become Markdown's. Code is left alone. */
export function tidy(source: string): string {
  const withoutFrontMatter = source
    .replace(/\r\n?/g, "\n")
    .replace(/^---\n(?:[\w-]+:.*\n(?:[ -].*\n)*)+---\n/, (matter) => "\n".repeat(linesIn(matter)));
  return withoutFrontMatter.replace(/^[ \t]*(```|~~~)[^]*?^[ \t]*\1|^.+/gm, (line, fence?: string) =>
    fence
      ? line
      : line
          .replace(/^[\u00a0\u3000 \t]+/, (indent) => indent.replaceAll("\u00a0", " ").replaceAll("\u3000", "  "))
          .replace(/^(\s*)(?:[•◦▪‣·●–—－]\s*|[-*+][\u00a0\u3000]+|-(?=\[))|^-(?=\p{L}{2})/u, "$1- ")
          .replace(/^(\s*)(?:[(（](\d+)[)）]|(\d+)(?:[、．）]|[.)](?=\p{L}{2}|[\u00a0\u3000])))\s*/u, "$1$2$3. ")
          .replace(/^(?=\[[ xX]?\]\s|[☐☑☒])/u, "- "),
  );
}

export function toEntry(written: string, line: number, number?: string): Entry {
  const [box = "", tick, symbol] = BOX.exec(written) ?? [];
  const [first = "", ...detail] = written
    .slice(box.length)
    .trim()
    .split("\n")
    .map((text) => text.trimEnd());
  const isDone = Boolean(tick || symbol) || CLOSED.test(first);
  const entry: Entry = { line, number, title: headline(first, 200), task: "", dependsOn: [], locks: [], isDone };
  let isCode = false;
  const prose = detail.filter((text) => {
    if (/^\s*(```|~~~)/.test(text)) isCode = !isCode;
    return isCode || !takeField(entry, text);
  });
  return {
    ...entry,
    task: [first, ...prose]
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
  };
}

/** Returns whether the line was only for Spokes. A ticket's "ID:", or a sentence about a lock, is for the agent too. */
function takeField(entry: Entry, line: string): boolean {
  const [, field, value = ""] = FIELD.exec(line) ?? [];
  if (!field) return false;
  const names = value
    .split(/[,，、;]/)
    .map((name) => name.trim().replace(/^[`"#]|[`".]$/g, ""))
    .filter(Boolean);
  const areWords = names.length > 0 && names.every((name) => !name.includes(" "));
  if (/^id$/i.test(field)) {
    if (areWords && names.length === 1) entry.id = names[0];
    return field === "id" && entry.id !== undefined;
  }
  if (/^lock/i.test(field)) {
    if (areWords) entry.locks.push(...names);
    return areWords;
  }
  entry.dependsOn.push(...names.filter((name) => !/^(none|nothing|无|-)$/i.test(name)));
  return true;
}
