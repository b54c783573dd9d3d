import { lstat, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import { parseGoJson } from "./formats/go.ts";
import { parseJestJson } from "./formats/jest.ts";
import { parseJunit } from "./formats/junit.ts";
import { parseTap } from "./formats/tap.ts";
import { readLines } from "./lines.ts";
import type { Report } from "./report.ts";

export interface ConfiguredReports {
  reports: Report[];
  problems: string[];
}

/**
 * Call it before the command, and the function that it gives afterwards: that reads the files written in between.
 * `directory` is a real path.
 */
export async function expectReports(directory: string, globs: string[]): Promise<() => Promise<ConfiguredReports>> {
  const before = await versions(directory, globs);
  const exclusions = globs.filter((pattern) => pattern.startsWith("!"));
  return async () => {
    const files = new Set<string>();
    const problems: string[] = [];
    for (const pattern of globs.filter((candidate) => !exclusions.includes(candidate))) {
      const after = await versions(directory, [pattern, ...exclusions]);
      const written = [...after.keys()].filter((file) => after.get(file) !== before.get(file));
      if (written.length === 0) problems.push(`The test command wrote no report that matches ${pattern}.`);
      for (const file of written) files.add(file);
    }

    let reports: Report[] = [];
    for (const file of [...files].sort()) {
      try {
        reports = reports.concat(await readReport(join(directory, file), directory));
      } catch (error) {
        problems.push(`The report ${file} cannot be read: ${error instanceof Error ? error.message : String(error)}.`);
      }
    }
    // One empty file among others is usual: some tools write one for each class or module.
    if (problems.length === 0 && reports.every((report) => report.entries.length + report.problems.length === 0)) {
      problems.push(`The reports that match ${globs.join(", ")} list no tests.`);
    }
    return { reports, problems };
  };
}

async function versions(directory: string, globs: string[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const file of await glob(globs, { cwd: directory, dot: true })) {
    const stats = await lstat(join(directory, file), { bigint: true }).catch(() => undefined);
    if (stats) found.set(file, `${stats.ino} ${stats.size} ${stats.mtimeNs}`);
  }
  return found;
}

async function readReport(path: string, directory: string): Promise<Report[]> {
  // This process can read what the command, in its sandbox, cannot.
  if (!(await realpath(path)).startsWith(`${directory}/`)) throw new Error("it is outside the checkout");
  const start = await firstLine(path);
  if (start === undefined) throw new Error("it is empty");
  if (start.startsWith("<")) return [parseJunit(await readFile(path, "utf8"))];
  if (/^(\{.*"Action":|FAIL\t)/.test(start)) return [await parseGoJson(readLines(path))];
  if (start.startsWith("{")) return [parseJestJson(await readFile(path, "utf8"))];
  const documents = await parseTap(readLines(path));
  if (documents.length > 0) return documents;
  // With stderr in the same file, go's own messages come before its events.
  const go = await parseGoJson(readLines(path));
  if (go.entries.length > 0) return [go];
  throw new Error("it is not JUnit XML, TAP, Jest JSON or go test JSON");
}

async function firstLine(path: string): Promise<string | undefined> {
  for await (const line of readLines(path)) if (line.trim() !== "") return line.trim();
  return undefined;
}
