// A task list in Markdown or plain text: list items, headings, or bare lines.
import { lexer, type Token, type Tokens } from "marked";
import { SpokesError } from "../../protocol/errors.ts";
import type { Entry, WrittenList } from "./entry.ts";
import { BOX, linesIn, NUMBERED, tidy, toEntry } from "./markdown-text.ts";

export type Split = "list" | "headings";

interface Block {
  token: Token;
  line: number;
}

interface Section {
  heading?: Block;
  blocks: Block[];
}

const isHeading = (block: Block): boolean => block.token.type === "heading";
const isList = (block: Block): boolean => block.token.type === "list";
const depthOf = ({ token }: Block): number => (token as Tokens.Heading).depth;
const textOf = ({ token }: Block): string => (token as Tokens.Heading).text;

function blocksOf(text: string): Block[] {
  let line = 1;
  const all = lexer(text).map((token) => ({ token, line: (line += linesIn(token.raw)) - linesIn(token.raw) }));
  return all.filter(
    ({ token }) => token.type !== "space" && token.type !== "hr" && !token.raw.trimStart().startsWith("<!--"),
  );
}

export function readMarkdown(source: string, path: string, split?: Split): WrittenList {
  const all = blocksOf(tidy(source));
  const headings = all.filter(isHeading);
  const [first] = headings;
  const isTitle =
    first &&
    first === all[0] &&
    headings.slice(1).every((other) => depthOf(other) > depthOf(first)) &&
    !BOX.test(textOf(first));
  const blocks = isTitle ? all.slice(1) : all;
  const title = isTitle ? textOf(first) : undefined;
  const sections = sectionsOf(blocks);
  const chosen = split ?? chooseSplit(sections, path);
  const { context, entries } =
    chosen === "headings" ? byHeadings(sections) : chosen === "list" ? byListItems(blocks) : byLines(blocks, path);
  return { title, context: context.map(({ token }) => token.raw.trim()).join("\n\n"), entries };
}

/** The first section is what comes before any heading. */
function sectionsOf(blocks: Block[]): Section[] {
  const depth = Math.min(...blocks.filter(isHeading).map(depthOf));
  const sections: Section[] = [{ blocks: [] }];
  for (const block of blocks) {
    if (isHeading(block) && depthOf(block) === depth) sections.push({ heading: block, blocks: [] });
    else sections.at(-1)!.blocks.push(block);
  }
  return sections;
}

function itemsOf(block: Block): { text: string; line: number; number?: string }[] {
  let { line } = block;
  return (block.token as Tokens.List).items.map((item) => {
    const box = item.task && !BOX.test(item.text) ? `[${item.checked ? "x" : " "}] ` : "";
    return {
      text: box + item.text,
      line: (line += linesIn(item.raw)) - linesIn(item.raw),
      number: /^\s*(\d+)[.)]/.exec(item.raw)?.[1],
    };
  });
}

function isChecklist(block: Block): boolean {
  return isList(block) && itemsOf(block).some(({ text }) => BOX.test(text));
}

/** A list under a heading may be tasks in a group, or the details of one task. A wrong guess would cost money. */
function chooseSplit([top, ...sections]: Section[], path: string): Split | "lines" {
  const inSections = sections.flatMap(({ blocks }) => blocks);
  if (sections.length === 0) return top!.blocks.some(isList) ? "list" : "lines";
  if (
    sections.every(({ heading }) => BOX.test(textOf(heading!)) || NUMBERED.test(textOf(heading!))) &&
    !inSections.some(isChecklist)
  )
    return "headings";
  const holdsTasks = [...top!.blocks, ...inSections].some(isChecklist) ? isChecklist : isList;
  const listing = sections.filter(({ blocks }) => blocks.some(holdsTasks));
  const opensWithList = ({ blocks }: Section): boolean => holdsTasks(blocks.find((block) => !isHeading(block))!);
  if (holdsTasks === isChecklist && (listing.length <= 1 || listing.every(opensWithList))) return "list";
  if (holdsTasks === isList && !top!.blocks.some(isList) && !listing.some(opensWithList) && !inSections.some(isHeading))
    return "headings";
  if (holdsTasks === isList && sections.every((section) => listing.includes(section) && opensWithList(section)))
    return "list";
  throw new SpokesError(
    "invalid",
    `${path}:${(listing[0] ?? sections[0])!.heading!.line}: either the headings or the list items could be the tasks. Say which with --split headings or --split list, and check with --dry-run.`,
  );
}

interface Parts {
  context: Block[];
  entries: Entry[];
}

function byHeadings([top, ...sections]: Section[]): Parts {
  const entries = sections.map(({ heading, blocks }) =>
    toEntry([textOf(heading!), ...blocks.map(({ token }) => token.raw.trimEnd())].join("\n\n"), heading!.line),
  );
  return { context: top!.blocks, entries };
}

/** Where there are checklists, other lists are notes. */
function byListItems(blocks: Block[]): Parts {
  const holdsTasks = blocks.some(isChecklist) ? isChecklist : isList;
  const entries = blocks
    .filter(holdsTasks)
    .flatMap((list) => itemsOf(list).map(({ text, line, number }) => toEntry(text, line, number)));
  const isGroupHeading = (block: Block, index: number): boolean =>
    isHeading(block) && blocks.slice(index + 1, index + 2).every((next) => holdsTasks(next) || isHeading(next));
  return { context: blocks.filter((block, index) => !holdsTasks(block) && !isGroupHeading(block, index)), entries };
}

/** Each line that is not indented starts a task. */
function byLines(blocks: Block[], path: string): Parts {
  const table = blocks.find(({ token }) => token.type === "table");
  if (table)
    throw new SpokesError("invalid", `${path}:${table.line}: tasks are not read from a table. Write them as a list.`);
  const tasks: { text: string; line: number }[] = [];
  for (const { token, line } of blocks) {
    for (const [offset, text] of token.raw.trimEnd().split("\n").entries()) {
      const last = tasks.at(-1);
      if (last && (token.type === "code" || /^\s/.test(text))) last.text += `\n${text}`;
      else tasks.push({ text, line: line + offset });
    }
  }
  return { context: [], entries: tasks.map(({ text, line }) => toEntry(text, line)) };
}
