// From a file to the items of a run.
import { hash } from "node:crypto";
import { basename } from "node:path";
import { readTextFile } from "../../common/config.ts";
import { didYouMean } from "../../common/nearest.ts";
import { headline } from "../../common/text.ts";
import { itemGraph } from "../../hub/core/workflow/items.ts";
import { messageOf, SpokesError } from "../../protocol/errors.ts";
import type { Entry } from "./entry.ts";
import { readMarkdown, type Split } from "./markdown.ts";
import { readStructured } from "./structured.ts";

export interface ListItem {
  id: string;
  title: string;
  task: string;
  depends_on: string[];
  locks: string[];
}

export interface TaskList {
  title: string;
  context: string;
  items: ListItem[];
  /** For each item, what makes it the same item in an edited list: its text, and that of all it depends on. */
  keys: string[];
  /** The ticked tasks. */
  done: { title: string; key: string }[];
}

export async function readTaskList(path: string, split?: Split): Promise<TaskList> {
  return parseTaskList(await readTextFile(path), path, split);
}

export function parseTaskList(text: string, path: string, split?: Split): TaskList {
  const {
    title,
    context,
    entries: written,
  } = /\.(ya?ml|json)$/i.test(path) ? readStructured(text, path) : readMarkdown(text, path, split);
  const entries = written.filter(({ task }) => task !== "");
  const refuse = (entry: Entry | undefined, cause: string): never => {
    throw new SpokesError("invalid", `${path}${entry?.line ? `:${entry.line}` : ""}: ${cause}`);
  };
  const open = entries.filter(({ isDone }) => !isDone);
  if (open.length === 0)
    refuse(undefined, entries.length > 0 ? "every task is ticked, so there is nothing to do." : "it has no tasks.");

  const named = new Set(entries.flatMap(({ id }) => id ?? []));
  const ids = new Map(
    entries.map((entry, index) => [
      entry,
      entry.id ?? (named.has(String(index + 1)) ? `#${index + 1}` : String(index + 1)),
    ]),
  );
  const find = finder(entries, refuse);
  const items = open.map((entry): ListItem => {
    const depends_on = entry.dependsOn
      .map((name) => find(entry, name))
      .flatMap((other) => (!other || other.isDone ? [] : ids.get(other)!));
    return { id: ids.get(entry)!, title: entry.title, task: entry.task, depends_on, locks: entry.locks };
  });

  try {
    itemGraph(items);
  } catch (error) {
    refuse(undefined, messageOf(error));
  }
  // Ticked tasks count here, so that ticking one does not change those that depend on it.
  const known = new Map<Entry, string>();
  const keyOf = (entry: Entry): string => {
    if (!known.has(entry)) {
      // Only ticked tasks can form a cycle by now, and this ends it.
      known.set(entry, "");
      const above = entry.dependsOn.flatMap((name) => find(entry, name) ?? []).map(keyOf);
      known.set(
        entry,
        hash("sha256", JSON.stringify([entry.task.normalize().replace(/\s+/g, " "), above.sort()])).slice(0, 32),
      );
    }
    return known.get(entry)!;
  };
  const keys = open.map(keyOf);
  const twin = open[keys.findIndex((key, index) => keys.indexOf(key) < index)];
  if (twin)
    refuse(
      twin,
      `"${twin.title}" is in the list twice, and would be paid for twice. Remove one, or say how they differ.`,
    );
  const done = entries.filter(({ isDone }) => isDone).map((entry) => ({ title: entry.title, key: keyOf(entry) }));
  return { title: headline(title ?? "", 200) || basename(path), context, items, keys, done };
}

/** A name is an id; else a number as it is written, or a position where none are; else a title. */
function finder(
  entries: Entry[],
  refuse: (entry: Entry, cause: string) => never,
): (from: Entry, name: string) => Entry | undefined {
  const numbers = entries.map(({ number }) => number);
  // Markdown lets every item be numbered "1.", and shows them counted.
  const countsByPosition = new Set(numbers).size === 1;
  const indexBy = (nameOf: (entry: Entry, index: number) => string | undefined): Map<string | undefined, Entry[]> => {
    const index = new Map<string | undefined, Entry[]>();
    for (const [at, entry] of entries.entries())
      index.set(nameOf(entry, at), [...(index.get(nameOf(entry, at))?.slice(0, 1) ?? []), entry]);
    return index;
  };
  const [byId, byNumber, byTitle] = [
    indexBy(({ id }) => id),
    indexBy(({ number }, index) => (countsByPosition ? String(index + 1) : number)),
    indexBy(({ title }) => title.toLowerCase().replace(/\.$/, "")),
  ];
  return (from, name) => {
    const number = /^(?:task|item|step|任务)?\s*#?(\d+)$/i.exec(name)?.[1] ?? "";
    const [found, another] = byId.get(name) ?? byNumber.get(number) ?? byTitle.get(name.toLowerCase()) ?? [];
    if (from.isDone || (found && !another)) return found;
    if (another)
      refuse(
        from,
        `"${from.title}" depends on "${name}", which could be "${found!.title}" or "${another.title}". Give each task an id of its own.`,
      );
    const known = entries.map(({ id, title }) => id ?? title);
    return refuse(
      from,
      `"${from.title}" depends on "${name}", which is no task's id, number or title.${didYouMean(name, known)}`,
    );
  };
}
