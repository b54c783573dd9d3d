// The blocks of a Markdown file, and which of them are plainly not tasks.
import { lexer, type Token, type Tokens } from "marked";
import { BOX, linesIn, tidy } from "./markdown-text.ts";

/** Headings and labels over what is to be known, not done. */
const ASIDE =
  /^\W*(out of scope|non-?goals?|not (now|tonight)|later|won['’]t do|done|completed?|done when|definition of done|acceptance( criteria)?|(general |ground )?(notes?|rules)|constraints|guidelines|conventions|background|context|overview|references|备注|注意(事项)?|规则|约束|背景|说明|已完成|不做|验收标准)[\s*_:：]*$/i;

export interface Block {
  token: Token;
  line: number;
}

export interface ListEntry {
  text: string;
  line: number;
  number?: string;
}

export const isHeading = ({ token }: Block): boolean => token.type === "heading";
export const isList = ({ token }: Block): boolean => token.type === "list";
export const depthOf = ({ token }: Block): number => (token as Tokens.Heading).depth;
export const textOf = ({ token }: Block): string => (token as Tokens.Heading).text;
const isNumbered = (block: Block): boolean => isList(block) && (block.token as Tokens.List).ordered;

export function blocksOf(source: string): Block[] {
  let line = 1;
  const all = lexer(tidy(source)).map((token) => ({ token, line: (line += linesIn(token.raw)) - linesIn(token.raw) }));
  return all.filter(
    ({ token }) => token.type !== "space" && token.type !== "hr" && !token.raw.trimStart().startsWith("<!--"),
  );
}

function entriesOf(list: Block): ListEntry[] {
  let { line } = list;
  return (list.token as Tokens.List).items.map((item) => {
    const box = item.task && !BOX.test(item.text) ? `[${item.checked ? "x" : " "}] ` : "";
    return {
      text: box + item.text,
      line: (line += linesIn(item.raw)) - linesIn(item.raw),
      number: /^\s*(\d+)[.)]/.exec(item.raw)?.[1],
    };
  });
}

export function isChecklist(block: Block): boolean {
  return isList(block) && entriesOf(block).some(({ text }) => BOX.test(text));
}

/** Takes out sections such as "Notes", unless they stand within another heading's section. */
export function setSectionsAside(blocks: Block[]): { kept: Block[]; aside: Block[] } {
  const parts = { kept: [] as Block[], aside: [] as Block[] };
  let outermost: Block | undefined;
  for (const block of blocks) {
    if (isHeading(block) && (!outermost || depthOf(block) <= depthOf(outermost))) outermost = block;
    parts[outermost && ASIDE.test(textOf(outermost)) ? "aside" : "kept"].push(block);
  }
  return parts;
}

export interface Lists {
  lists: { first: Block; entries: ListEntry[] }[];
  others: Block[];
}

/** Markdown ends an item where its detail is not indented far enough. People go on, and so does this. */
export function gatherLists(blocks: Block[]): Lists {
  const found: Lists = { lists: [], others: [] };
  let open: Lists["lists"][number] | undefined;
  for (const [index, block] of blocks.entries()) {
    const last = open?.entries.at(-1);
    const before = blocks[index - 1];
    const isLabelledAside =
      before !== undefined && before === found.others.at(-1) && ASIDE.test(before.token.raw.trim().split("\n").at(-1)!);
    if (last && isDetail(open!.first, block, blocks, index)) last.text += `\n${block.token.raw.trimEnd()}`;
    else if (isList(block) && !isLabelledAside) found.lists.push((open = { first: block, entries: entriesOf(block) }));
    else {
      open = undefined;
      found.others.push(block);
    }
  }
  return found;
}

function isDetail(list: Block, block: Block, blocks: Block[], index: number): boolean {
  if (isHeading(block) || (isNumbered(list) && isNumbered(block))) return false;
  const indentOf = ({ token }: Block): number => token.raw.search(/\S/);
  if (indentOf(block) > indentOf(list) || ["code", "blockquote"].includes(block.token.type)) return true;
  if (!isNumbered(list)) return false;
  // Between "1." and "2.", all belongs to the first.
  const next = blocks.slice(index + 1, index + 20).find((other) => isHeading(other) || isNumbered(other));
  return isList(block) || (next !== undefined && isNumbered(next) && Number((next.token as Tokens.List).start) > 1);
}
