import { existsSync } from "node:fs";
import { basename } from "node:path";
import { parseTap } from "./formats/tap.ts";
import { readLines } from "./lines.ts";
import type { Entry, Report } from "./report.ts";

/** The TAP documents on the command's stdout, less those that come from within the `recorded` runners. */
export async function readPrintedTap(stdoutFile: string, recorded: Report[], exitCode: number): Promise<Report[]> {
  if (!existsSync(stdoutFile)) return [];
  const documents = await parseTap(readLines(stdoutFile));
  if (recorded.length === 0 || documents.length === 0) return documents;

  const known = new Set(recorded.flatMap(({ entries }) => entries.flatMap(spellings)));
  const isKnown = ({ names }: Entry): boolean => {
    const name = names.at(-1) ?? "";
    return [name, name.slice(name.indexOf(" > ") + 1), basename(name)].some((text) => known.has(letters(text)));
  };
  // The runner's own reporter printed it: Node 20 does so by default.
  const isEcho = ({ entries }: Report): boolean => entries.filter(isKnown).length * 2 >= entries.length;
  // A failure that did not fail the command is a fixture's, which a test let through to stdout.
  const isFixture = ({ entries, problems }: Report): boolean =>
    exitCode === 0 && (problems.length > 0 || entries.some(({ status }) => status === "failed"));
  return documents.filter((document) => !isEcho(document) && !isFixture(document));
}

/** TAP reporters name a test by its title, by all its titles, or by its file. */
function spellings({ file = "", names }: Entry): string[] {
  return [names.at(-1) ?? basename(file), names.join("")].map(letters);
}

function letters(text: string): string {
  return text.replaceAll(/[^\p{L}\p{N}]/gu, "");
}
