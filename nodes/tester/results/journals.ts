import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { parseCargo } from "./formats/cargo.ts";
import { parseGoJson } from "./formats/go.ts";
import { parseJson, readLines } from "./lines.ts";
import type { Entry, Lines, Report } from "./report.ts";

/** A line of what assets/journal.cjs and the pytest plugin write. */
const journalRecord = z.object({
  runner: z.string().optional(),
  test: z
    .object({
      file: z.string().optional(),
      names: z.array(z.string()),
      status: z.enum(["passed", "failed", "skipped"]),
      message: z.string().optional(),
    })
    .optional(),
  line: z.string().optional(),
  end: z.object({ exitCode: z.number().optional() }).optional(),
});

/** These runners' journals hold their output, line by line, in place of tests. */
const OUTPUT_PARSERS = new Map<string, (lines: Lines) => Promise<Report>>([
  ["go", parseGoJson],
  ["cargo", parseCargo],
]);

/** One report for each runner that started, in the order of starting. */
export async function readJournals(folder: string): Promise<Report[]> {
  const files = await readdir(folder, { withFileTypes: true }).catch(() => undefined);
  if (!files) return [{ runner: "unknown", entries: [], problems: ["The test command removed the runners' reports."] }];
  const names = files.filter((file) => file.isFile()).map((file) => file.name);
  const reports = [];
  for (const name of names.sort()) reports.push(await readJournal(join(folder, name)));
  return reports;
}

async function readJournal(path: string): Promise<Report> {
  const lines = readLines(path);
  const header = await lines.next();
  const runner = (header.done ? undefined : parseJson(journalRecord, header.value)?.runner) ?? "unknown";
  const tests: Entry[] = [];
  let end: { exitCode?: number } | undefined;
  let damaged = false;

  async function* output(): AsyncGenerator<string> {
    for await (const line of lines) {
      const record = parseJson(journalRecord, line);
      damaged ||= !record;
      end = record?.end;
      if (record?.test) tests.push(record.test);
      if (record?.line !== undefined) yield record.line;
    }
  }

  const { entries, problems } = await (OUTPUT_PARSERS.get(runner) ?? ignoreOutput)(output());
  const report = { runner, entries: tests.concat(entries), problems };
  if (!end) report.problems = [`The ${runner} run ended before its report was complete.`];
  else if (damaged) problems.push(`The ${runner} report has unreadable lines.`);
  else if (end.exitCode && !entries.some(({ status }) => status === "failed")) {
    const message = `${runner} test exited with code ${end.exitCode}, outside any test.`;
    report.entries.push({ names: [`${runner} test`], status: "failed", message });
  }
  return report;
}

async function ignoreOutput(lines: AsyncIterable<string>): Promise<Omit<Report, "runner">> {
  for await (const _ of lines);
  return { entries: [], problems: [] };
}
