// The verdict in words, for people and for the agent that must fix it.
import { remarksOn } from "../../../common/remarks.ts";
import { clip, lastLines, listSome, plural } from "../../../common/text.ts";
import type { GateFacts } from "../../../protocol/capabilities.ts";
import { countTests, type Outcome } from "../outcome.ts";

const FEEDBACK_FAILURES_CHARS = 6000;

export function describeFailure({ seen, failures, cannotStart }: Outcome): string {
  const { exitCode, problems, timedOutAfterMs } = seen;
  const lastWords = lastLines(seen.excerpt);
  const ending =
    timedOutAfterMs === undefined ? `exited with code ${exitCode}` : `was stopped after ${timedOutAfterMs / 1000} s`;
  if (seen.setupFailed) return `The setup command ${ending}. Mend it, or give another with --setup.\n${lastWords}`;
  if (cannotStart)
    return `The test command could not start. Install what it needs on the tester's machine, or check --setup and --test.\n${lastWords}`;
  if (failures.length > 0)
    return `${plural(failures.length, "test")} failed: ${listSome(failures.map(({ id }) => id))}.`;
  return [`The test command ${ending}.`, ...problems].join(" ");
}

export function describePass({ seen }: Outcome, facts: GateFacts): string {
  const { passed, skipped } = countTests(seen.tests);
  const counted =
    facts.judged_by === "exit_code"
      ? "The test command exited with code 0. It gave no per-test results, so it was judged by its exit code alone."
      : `${plural(passed, "test")} passed${skipped > 0 ? `, ${skipped} skipped` : ""} (${seen.runners.join(", ")}).`;
  return [counted, ...remarksOn(facts)].join(" ");
}

export function feedbackFor(summary: string, { failures, seen, hasFailed }: Outcome): string {
  const details = failures.map(({ id, message = "" }) => `FAILED ${id}\n${message}`.trim()).join("\n\n");
  return [summary, clip(details, FEEDBACK_FAILURES_CHARS), hasFailed && `Log:\n${seen.excerpt}`]
    .filter(Boolean)
    .join("\n\n");
}
