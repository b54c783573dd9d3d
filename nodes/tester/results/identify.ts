import { isAbsolute, normalize, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type Entry, MESSAGE_LIMIT, type Status } from "./report.ts";

export interface TestCase {
  id: string;
  /** Relative to the checkout, when known. */
  file?: string;
  status: Status;
  /** The failure's text, bounded. */
  message?: string;
}

/**
 * Gives each entry an id that is the same in every checkout, and sorts by it. `roots` are the spellings of the
 * checkout's path. Entries of one name are numbered in the order given.
 */
export function identify(entries: Entry[], roots: string[]): TestCase[] {
  const longestFirst = roots.toSorted((a, b) => b.length - a.length);
  const portable = (text: string): string =>
    longestFirst.reduce((result, root) => withoutRoot(result, root), stripVTControlCharacters(text));
  const unique = uniqueNames();
  const tests = entries.map(({ file: path, names, status, message }) => {
    const file = path ? inCheckout(path, roots) : undefined;
    const name = [...(file ? [file] : []), ...names.map(portable)].join(" > ");
    const test: TestCase = { id: unique(name || "(unnamed)"), status };
    if (file) test.file = file;
    if (status === "failed" && message) test.message = portable(message).trim().slice(0, MESSAGE_LIMIT);
    return test;
  });
  return tests.sort((a, b) => (a.id < b.id ? -1 : 1));
}

function withoutRoot(text: string, root: string): string {
  const rest = text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "");
  const continuesAt = (index: number): boolean => /[\w-]/.test(rest.charAt(index + root.length));
  return rest.replaceAll(root, (match, index: number) => (continuesAt(index) ? match : "."));
}

function inCheckout(path: string, roots: string[]): string | undefined {
  const candidates = isAbsolute(path) ? roots.map((root) => relative(root, path)) : [normalize(path)];
  return candidates.find((candidate) => !candidate.startsWith("../"));
}

function uniqueNames(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    let id = name;
    let count = counts.get(name) ?? 1;
    while (counts.has(id)) id = `${name} #${++count}`;
    counts.set(id, 1).set(name, count);
    return id;
  };
}
