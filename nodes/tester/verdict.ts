// From what a test command did to what may be said of the commit.
import { clip, listSome, plural } from "../../common/text.ts";
import type { RunTestsOutput } from "../../protocol/capabilities.ts";
import type { TestCounts } from "../../protocol/views.ts";
import type { SuiteResult, TestCase } from "./results/suite.ts";

const MOST_FAILURES = 50;
const FEEDBACK_FAILURES_CHARS = 6000;

/** What the shell exits with when it cannot find, or cannot run, a program. */
const NOT_STARTED = [126, 127];

export interface Observation extends SuiteResult {
  /** The start and the end of the log. */
  excerpt: string;
  setupFailed?: boolean;
  timedOutAfterMs?: number;
}

export function countTests(tests: TestCase[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) counts[status]++;
  return counts;
}

export function judge(commit: string, seen: Observation): RunTestsOutput {
  const failures = seen.tests.filter(({ status }) => status === "failed");
  const [verdict, summary] = decide(seen, failures);
  const listed = failures.slice(0, MOST_FAILURES).map(({ id, message }) => ({ id, message }));
  const details = listed.map(({ id, message = "" }) => `FAILED ${id}\n${message}`.trim()).join("\n\n");
  const feedback = [summary, clip(details, FEEDBACK_FAILURES_CHARS), `Log:\n${seen.excerpt}`]
    .filter(Boolean)
    .join("\n\n");
  return {
    verdict,
    commit,
    judged_by: seen.runners.length > 0 ? "report" : "exit_code",
    summary,
    runners: seen.runners,
    exit_code: seen.exitCode,
    tests: countTests(seen.tests),
    failures: listed,
    feedback: verdict === "passed" ? "" : feedback,
  };
}

function decide(seen: Observation, failures: TestCase[]): [RunTestsOutput["verdict"], string] {
  const { exitCode, problems, runners, tests, timedOutAfterMs } = seen;
  const lastWords = clip(seen.excerpt.trim(), 600);
  const ending =
    timedOutAfterMs === undefined ? `exited with code ${exitCode}` : `was stopped after ${timedOutAfterMs / 1000} s`;
  if (seen.setupFailed)
    return ["broken", `The setup command ${ending}. Mend it, or give another with --setup.\n${lastWords}`];
  if (NOT_STARTED.includes(exitCode) && tests.length === 0) {
    return [
      "broken",
      `The test command could not start. Install what it needs on the tester's machine, or check --setup and --test.\n${lastWords}`,
    ];
  }
  if (failures.length > 0)
    return ["failed", `${plural(failures.length, "test")} failed: ${listSome(failures.map(({ id }) => id))}.`];
  if (exitCode !== 0 || timedOutAfterMs !== undefined)
    return ["failed", [`The test command ${ending}.`, ...problems].join(" ")];
  if (problems.length > 0)
    return ["inconclusive", `The test command exited with code 0, but that is no pass. ${problems.join(" ")}`];
  if (runners.length === 0)
    return [
      "passed",
      "The test command exited with code 0. It gave no per-test results, so it was judged by its exit code alone.",
    ];
  const { passed, skipped } = countTests(tests);
  if (passed === 0) return ["inconclusive", "The test command exited with code 0, but no test ran."];
  return [
    "passed",
    `${plural(passed, "test")} passed${skipped > 0 ? `, ${skipped} skipped` : ""} (${runners.join(", ")}).`,
  ];
}
