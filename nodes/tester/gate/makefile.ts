// The part of a Makefile that some targets depend on, so that a new, unrelated target is no change to the tests.

const ASSIGNMENT = /^(?:override\s+)?([\w.-]+)\s*(?:[:+?!]|::)?=/;
const RULE = /^([^\s#:=][^:=]*)::?(?!=)([^;]*)/;
/** Make or the shell reads these by itself. */
const IMPLICIT_VARIABLES = /^(\.|SHELL$|MAKE|PATH$|NODE_OPTIONS$|PYTHON|PYTEST|GOFLAGS$|RUST|CARGO)/;

interface Block {
  /** The targets or the variable that it defines; none for a directive, which always counts. */
  defines: string[];
  lines: string[];
}

function blocksOf(makefile: string): Block[] {
  const blocks: Block[] = [];
  for (const line of makefile.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
    if (/^\s*(#|$)/.test(line)) continue;
    if (line.startsWith("\t") && blocks.length > 0) blocks.at(-1)!.lines.push(line);
    else
      blocks.push({
        defines: ASSIGNMENT.exec(line)?.slice(1) ?? RULE.exec(line)?.[1]?.trim().split(/\s+/) ?? [],
        lines: [line],
      });
  }
  return blocks;
}

export function includesOf(makefile: string): string[] {
  return makefile.match(/(?<=^-?include[ \t]).*/gm)?.flatMap((names) => names.trim().split(/\s+/)) ?? [];
}

/** A word of a recipe names a target only where make is called again. */
function mentionsIn({ lines }: Block): string[] {
  return lines.flatMap((line, index) => {
    const pattern = index === 0 || /\bmake\b/i.test(line) ? /[\w./-]+/g : /(?<=\$[({])\w+/g;
    return line.match(pattern) ?? [];
  });
}

function isRule({ defines, lines }: Block): boolean {
  return defines.length > 0 && !ASSIGNMENT.test(lines[0]!);
}

function alwaysCounts({ defines }: Block): boolean {
  return defines.length === 0 || defines.some((name) => IMPLICIT_VARIABLES.test(name) || /[%$]/.test(name));
}

/** The lines that `targets` depend on, and the targets among them that are not phony. With none, make takes the first. */
export function readMakefile(makefile: string, targets: string[]): { lines: string[]; fileTargets: string[] } {
  const all = blocksOf(makefile);
  const phony = new Set(all.filter(({ defines }) => defines[0] === ".PHONY").flatMap(mentionsIn));
  const blocks = all.filter(({ defines }) => defines[0] !== ".PHONY");
  const byName = new Map<string, Block[]>();
  for (const block of blocks) {
    for (const name of block.defines) if (!byName.get(name)?.push(block)) byName.set(name, [block]);
  }
  const first = blocks.find((block) => isRule(block) && /^[^.%]/.test(block.defines[0]!));
  const goals = targets.length > 0 ? targets : (first?.defines ?? []);
  const needed = new Set([...goals, ...blocks.filter(alwaysCounts).flatMap(mentionsIn)]);
  // A set's loop also visits what is added during it.
  for (const name of needed) for (const mention of byName.get(name)?.flatMap(mentionsIn) ?? []) needed.add(mention);
  return {
    lines: blocks
      .filter((block) => alwaysCounts(block) || block.defines.some((name) => needed.has(name)))
      .flatMap(({ lines }) => lines),
    fileTargets: [...needed].filter(
      (name) => !phony.has(name) && (goals.includes(name) || byName.get(name)?.some(isRule)),
    ),
  };
}
