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
  return blocks.filter(({ defines }) => defines[0] !== ".PHONY");
}

/** With no targets, make takes the first. */
export function relevantLines(makefile: string, targets: string[]): string[] {
  const blocks = blocksOf(makefile);
  const first = blocks.find(({ defines, lines }) => !ASSIGNMENT.test(lines[0]!) && /^[^.%]/.test(defines[0] ?? "."));
  const needed = new Set(targets.length > 0 ? targets : (first?.defines ?? []));
  const isRelevant = ({ defines }: Block): boolean =>
    defines.length === 0 ||
    defines.some((name) => needed.has(name) || IMPLICIT_VARIABLES.test(name) || /[%$]/.test(name));
  for (let known = -1; known !== needed.size;) {
    known = needed.size;
    for (const { lines } of blocks.filter(isRelevant)) {
      // A word of a recipe names a target only where make is called again.
      const mentions = lines.flatMap(
        (line, index) =>
          (index === 0 || /\bmake\b/i.test(line) ? line.match(/[\w./-]+/g) : line.match(/(?<=\$[({])\w+/g)) ?? [],
      );
      for (const name of mentions) needed.add(name);
    }
  }
  return blocks.filter(isRelevant).flatMap(({ lines }) => lines);
}
