import { stripVTControlCharacters } from "node:util";
import type { Lines, Report } from "../report.ts";
import { TapDocument } from "./tap-document.ts";

const VERSION = /^TAP version \d+$/;
const PLAN = /^1\.\.(\d+)(?:\s+#.*)?$/;
const POINT = /^(?:not )?ok(?: (\d+))?(?: |$)/;
const SUBTEST = /^# Subtest\b/;

/** Finds each TAP document in a log that may hold several, among other text. */
export async function parseTap(lines: Lines): Promise<Report[]> {
  const reports: Report[] = [];
  let document: TapDocument | undefined;
  let seen = { points: 0, planned: -1, closed: false, certain: false };

  function finish(): void {
    if (document && seen.certain) reports.push(document.end());
    document = undefined;
    seen = { points: 0, planned: -1, closed: false, certain: false };
  }

  for await (const raw of lines) {
    const line = raw.includes("\x1b") ? stripVTControlCharacters(raw) : raw;
    if (line === "ok" && !seen.certain) continue;
    const version = VERSION.test(line);
    const plan = PLAN.exec(line)?.[1];
    const point = POINT.exec(line);
    const first = point?.[1] === "1";
    const full = seen.closed || seen.points === seen.planned;
    // "ok" is common in other output: it takes a version, a plan or a test number 1 to make a document.
    const stray = !seen.certain && seen.points > 0 && (first || (plan !== undefined && Number(plan) !== seen.points));
    if (version || stray || (plan && seen.planned >= 0) || (full && (first || SUBTEST.test(line)))) finish();
    else if (full && point && point[1] === undefined) continue;

    if (version || plan || point || SUBTEST.test(line)) document ??= new TapDocument();
    seen.certain ||= version || first || plan !== undefined;
    if (point) seen.points++;
    if (plan) seen = { ...seen, planned: Number(plan), closed: seen.points > 0 };
    document?.write(line);
  }
  finish();
  return reports;
}
