// A task list in Markdown or plain text: list items, headings, or bare lines. A wrong guess costs money, so it asks.
import { SpokesError } from "../../protocol/errors.ts";
import type { Entry, WrittenList } from "./entry.ts";
import {
  blocksOf,
  depthOf,
  gatherLists,
  isChecklist,
  isHeading,
  isList,
  setSectionsAside,
  textOf,
  type Block,
} from "./markdown-blocks.ts";
import { BOX, toEntry } from "./markdown-text.ts";

export type Split = "list" | "headings";

const TASKS_HEADING = /^\W*(tasks?|task list|to-? ?dos?|tonight|任务|任务列表|待办)\W*$/i;
const NUMBERED = /^(?:(?:task|item|step|任务)\s*#?(\d{1,2})\s*(?:[.:：、)-]\s*|$)|(\d{1,2})[.:：、)](?!\d)\s*)/i;
/** A long line that stops in mid-sentence, and a next one that carries it on. */
const WRAPPED = /^(.{60,}[\p{L}\p{N}]\n\p{Ll}|.*[,，]\n\S)/mu;

interface Section {
  heading?: Block;
  blocks: Block[];
}

interface Parts {
  context: Block[];
  entries: Entry[];
}

type Refuse = (line: number, cause: string) => never;

export function readMarkdown(source: string, path: string, split?: Split): WrittenList {
  const refuse: Refuse = (line, cause) => {
    throw new SpokesError("invalid", `${path}:${line}: ${cause}`);
  };
  const all = blocksOf(source);
  const [first, ...later] = all.filter(isHeading);
  const isTitle =
    first && first === all[0] && later.every((other) => depthOf(other) > depthOf(first)) && !BOX.test(textOf(first));
  const { kept, aside } = setSectionsAside(isTitle ? all.slice(1) : all);
  const blocks = kept.filter((block) => !(isHeading(block) && TASKS_HEADING.test(textOf(block))));
  const sections = sectionsOf(blocks);
  const chosen = split ?? chooseSplit(sections, refuse);
  const { context, entries } =
    chosen === "headings" ? byHeadings(sections) : chosen === "list" ? byListItems(blocks) : byLines(blocks, refuse);
  const halfDone = entries.find(({ isDone, task }) => isDone && /^\s*[-*+] \[ ?\]/m.test(task));
  if (halfDone)
    refuse(
      halfDone.line!,
      `"${halfDone.title}" is ticked, but has open boxes below it. Tick those, or make them tasks of their own.`,
    );
  const told = [...context, ...aside].map(({ token }) => token.raw.trim());
  return { title: isTitle ? textOf(first) : undefined, context: told.join("\n\n"), entries };
}

/** The first section is what comes before any heading. */
function sectionsOf(blocks: Block[]): Section[] {
  const depth = Math.min(...new Set(blocks.filter(isHeading).map(depthOf)));
  const sections: Section[] = [{ blocks: [] }];
  for (const block of blocks) {
    if (isHeading(block) && depthOf(block) === depth) sections.push({ heading: block, blocks: [] });
    else sections.at(-1)!.blocks.push(block);
  }
  return sections;
}

/** A list under a heading may be tasks in a group, or the details of one task. */
function chooseSplit([top, ...sections]: Section[], refuse: Refuse): Split | "lines" {
  const inSections = sections.flatMap(({ blocks }) => blocks);
  const opensWithList = ({ blocks }: Section): boolean =>
    blocks
      .filter((block) => !isHeading(block))
      .slice(0, 1)
      .some(isList);
  const isMarked = ({ heading }: Section): boolean => BOX.test(textOf(heading!)) || NUMBERED.test(textOf(heading!));
  if (sections.length > 0 && !inSections.some(isChecklist) && gatherLists(top!.blocks).lists.length === 0) {
    if (sections.every(isMarked) || !(sections.some(opensWithList) || inSections.some(isHeading))) return "headings";
  }
  const unclear = sections.find((section) => !opensWithList(section));
  if (unclear) {
    refuse(
      unclear.heading!.line,
      "either the headings or the list items could be the tasks. Say which with --split headings or --split list, and check with --dry-run.",
    );
  }
  const lists = gatherLists(
    [top!, ...sections].flatMap(({ heading, blocks }) => (heading ? [heading, ...blocks] : blocks)),
  ).lists.map(({ first }) => first);
  const plain = lists.some(isChecklist) && lists.find((list) => !isChecklist(list));
  if (plain)
    refuse(
      plain.line,
      'this list has no boxes, and others have. If it is tasks too, add --split list. If not, put "Notes:" above it.',
    );
  return lists.length > 0 ? "list" : "lines";
}

function byHeadings([top, ...sections]: Section[]): Parts {
  const entries = sections.map(({ heading, blocks }) => {
    const [box = ""] = BOX.exec(textOf(heading!)) ?? [];
    const written = textOf(heading!).slice(box.length);
    const [numbering = "", spelled, bare] = NUMBERED.exec(written) ?? [];
    // The number is left out, so that a task stays the same when one is put in above it.
    const text = [
      box + (written.slice(numbering.length) || written),
      ...blocks.map(({ token }) => token.raw.trimEnd()),
    ].join("\n\n");
    return toEntry(text, heading!.line, spelled ?? bare);
  });
  return { context: top!.blocks, entries };
}

function byListItems(blocks: Block[]): Parts {
  const { lists, others } = gatherLists(blocks);
  const entries = lists.flatMap((list) => list.entries.map(({ text, line, number }) => toEntry(text, line, number)));
  return {
    context: others.filter((block) => !isHeading(block) && !TASKS_HEADING.test(block.token.raw.trim())),
    entries,
  };
}

/** Each line that is not indented starts a task. */
function byLines(blocks: Block[], refuse: Refuse): Parts {
  const tasks: { text: string; line: number }[] = [];
  for (const { token, line } of blocks) {
    if (token.type === "table") refuse(line, "tasks are not read from a table. Write them as a list.");
    if (token.type === "list" || (token.type === "paragraph" && WRAPPED.test(token.raw))) {
      refuse(line, 'this does not look like one task a line. Start each task with "- ".');
    }
    for (const [offset, text] of token.raw.trimEnd().split("\n").entries()) {
      const last = tasks.at(-1);
      if (last && (token.type === "code" || /^\s/.test(text))) last.text += `\n${text}`;
      else tasks.push({ text, line: line + offset });
    }
  }
  return { context: [], entries: tasks.map(({ text, line }) => toEntry(text, line)) };
}
