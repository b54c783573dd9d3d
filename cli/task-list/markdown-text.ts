// The text of a Markdown task: its bullet, its box, its number and its fields.
import { headline } from "../../common/text.ts";
import type { Entry } from "./entry.ts";

export const BOX = /^(?:\[\s*([xX✓✔√]?)\s*\](?!\()|([☑☒✅])|☐)\uFE0F?\s*/u;
const STRUCK = /^~~.*~~$/;
export const NUMBERED = /^(?:(?:task|item|step|任务)\s*#?(\d+)\s*[.:：、)-]?|(\d+)[.:：、)](?!\d))\s*/i;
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
          .replace(/^(\s*)(?:[•◦▪‣·●–—－]\s*|[-*+][\u00a0\u3000]+|-(?=[[\p{L}]))/u, "$1- ")
          .replace(/^(\s*)(?:[(（](\d+)[)）]|(\d+)(?:[、．）]|[.)](?=[\p{L}\u00a0\u3000])))\s*/u, "$1$2$3. ")
          .replace(/^(?=\[[ xX]?\]\s|[☐☑☒])/u, "- "),
  );
}

export function toEntry(written: string, line: number, number?: string): Entry {
  const [box = "", tick, symbol] = BOX.exec(written) ?? [];
  const [opening = "", ...detail] = written
    .slice(box.length)
    .trim()
    .split("\n")
    .map((text) => text.trimEnd());
  const [numbering = "", spelled, bare] = NUMBERED.exec(opening) ?? [];
  // The number is left out, so that a task stays the same when one is put in above it.
  const first = opening.slice(numbering.length) || opening;
  const entry: Entry = {
    line,
    number: number ?? spelled ?? bare,
    title: headline(first, 200),
    task: "",
    dependsOn: [],
    locks: [],
    isDone: Boolean(tick || symbol) || STRUCK.test(first),
  };
  let isCode = false;
  const prose = detail.filter((text) => {
    if (/^\s*(```|~~~)/.test(text)) isCode = !isCode;
    const [, field, value = ""] = (isCode ? null : FIELD.exec(text)) ?? [];
    const names = value
      .split(/[,，、;]/)
      .map((name) => name.trim().replace(/^[`"#]|[`".]$/g, ""))
      .filter(Boolean);
    if (/^id$/i.test(field ?? "") && /^[\w.-]+$/.test(value)) entry.id = value;
    else if (/^lock/i.test(field ?? "")) entry.locks.push(...names);
    else if (field && !/^id$/i.test(field))
      entry.dependsOn.push(...names.filter((name) => !/^(none|nothing|无|-)$/i.test(name)));
    else return true;
    return false;
  });
  return {
    ...entry,
    task: [first, ...prose]
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
  };
}
