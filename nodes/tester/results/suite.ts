import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { expectReports } from "./configured.ts";
import { installHooks, journalFolder } from "./hooks.ts";
import { identify, type TestCase } from "./identify.ts";
import { readJournals } from "./journals.ts";
import { readPrintedTap } from "./printed-tap.ts";
import type { Report } from "./report.ts";

export type { TestCase };

export interface SuiteRequest {
  /** The checkout. */
  directory: string;
  /** An empty private folder outside the checkout, for shims and reports. */
  scratch: string;
  /** Globs of the user's own report files. When there are any, each must match a new file, and they alone count. */
  reports: string[];
  /** The environment that the command would get. */
  env: Record<string, string | undefined>;
  /** Runs the test command with `env`, and saves its stdout, whole, in `stdoutFile`. */
  run(env: Record<string, string | undefined>, stdoutFile: string): Promise<{ exitCode: number }>;
}

export interface SuiteResult {
  exitCode: number;
  /** With no runners and no problems, only the exit code is known. */
  runners: string[];
  tests: TestCase[];
  /** A sentence for each expected report that is missing or unreadable. A result that has any is not a pass. */
  problems: string[];
}

interface Findings {
  exitCode: number;
  reports: Report[];
  problems: string[];
}

/** Runs the user's test command, unchanged, and gives what became of each test. */
export async function runSuite(request: SuiteRequest): Promise<SuiteResult> {
  const directory = await realpath(request.directory);
  const stdoutFile = join(request.scratch, "stdout.log");
  const { exitCode, reports, problems } =
    request.reports.length > 0
      ? await runWithOwnReports(request, directory, stdoutFile)
      : await runWithHooks(request, stdoutFile);
  const entries = reports.flatMap((report) => report.entries);
  return {
    exitCode,
    runners: [...new Set(reports.map((report) => report.runner))].sort(),
    tests: identify(entries, [directory, resolve(request.directory)]),
    problems: problems.concat(reports.flatMap((report) => report.problems)),
  };
}

async function runWithOwnReports(request: SuiteRequest, directory: string, stdoutFile: string): Promise<Findings> {
  const readReports = await expectReports(directory, request.reports);
  const { exitCode } = await request.run(request.env, stdoutFile);
  return { exitCode, ...(await readReports()) };
}

async function runWithHooks(request: SuiteRequest, stdoutFile: string): Promise<Findings> {
  // The preload knows its own run by comparing this path with its __dirname, in which Node has resolved links.
  const hooks = join(await realpath(request.scratch), "hooks");
  const { exitCode } = await request.run(await installHooks(hooks, request.env), stdoutFile);
  const recorded = await readJournals(journalFolder(hooks));
  const printed = await readPrintedTap(stdoutFile, recorded, exitCode);
  return { exitCode, reports: recorded.concat(printed), problems: [] };
}
