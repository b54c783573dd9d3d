// What one run of the suite means, taken alone.
import type { Suite } from "../../protocol/capabilities.ts";
import type { TestCounts } from "../../protocol/views.ts";
import type { Observation } from "./observe.ts";
import type { TestCase } from "./results/suite.ts";

/** What the shell exits with when it cannot find, or cannot run, a program. */
const NOT_STARTED = [126, 127];
/** The same, as it shows through make, npm, python or cargo. */
const MISSING_TOOL =
  /\] Error 12[67]$|: command not found$|: \d+: \S+: not found$|python[\d.]*: No module named \S+$|No module named 'pytest'$|Missing script:|No rule to make target|rustup could not choose|could not determine executable/m;

/** A shell's words for a missing file of the repository, outside the folders that setup fills. */
const MISSING_OWN_PROGRAM =
  /\d+: (?!\/|\S*(?:node_modules|venv|vendor)\/)(\S*\/\S+): (?:not found|No such file or directory)$/m;

export interface Outcome {
  seen: Observation;
  /** Without the known ones. */
  failures: TestCase[];
  knownFailures: string[];
  hasFailed: boolean;
  cannotStart: boolean;
}

/** People copy a test's name from their runner, so `::` does as well as ` > `, the leading parts may be left off, and `*` is any text. */
function matcherFor(names: string[]): (id: string) => boolean {
  const normal = (text: string): string =>
    text
      .split(/::|›|>/)
      .map((part) => part.trim())
      .join(" > ");
  const wanted = names.map(normal);
  const exact = new Set(wanted);
  const patterns = wanted
    .filter((name) => name.includes("*"))
    .map((name) => {
      const parts = name.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
      return new RegExp(`^${parts.join(".*")}$`, "s");
    });
  return (id) => {
    const full = normal(id);
    const endings = [...full.matchAll(/^|> |\//g)].map((start) => full.slice(start.index + start[0].length));
    return endings.some((ending) => exact.has(ending) || patterns.some((pattern) => pattern.test(ending)));
  };
}

export function readOutcome(
  seen: Observation,
  { test, known_failures }: Pick<Suite, "test" | "known_failures">,
): Outcome {
  const { exitCode, tests, problems, excerpt, setupFailed = false, timedOutAfterMs } = seen;
  const isKnown = matcherFor(known_failures);
  const failed = tests.filter(({ status }) => status === "failed");
  const failures = failed.filter(({ id }) => !isKnown(id));
  const knownFailures = failed.filter(({ id }) => isKnown(id)).map(({ id }) => id);
  const wasStarted = !NOT_STARTED.includes(exitCode);
  const isExitExplained = exitCode === 0 || (knownFailures.length > 0 && problems.length === 0 && wasStarted);
  // A test may well call a program that the agent is yet to write.
  const ownProgram = MISSING_OWN_PROGRAM.exec(excerpt)?.[1];
  const isUnwritten = ownProgram !== undefined && !test.trim().startsWith(ownProgram);
  const lacksTool = exitCode !== 0 && tests.length === 0 && !isUnwritten && (!wasStarted || MISSING_TOOL.test(excerpt));
  const hasFailed = setupFailed || failures.length > 0 || !isExitExplained || timedOutAfterMs !== undefined;
  return { seen, failures, knownFailures, hasFailed, cannotStart: setupFailed || lacksTool };
}

export function passedIn({ seen }: Outcome): Set<string> {
  return new Set(seen.tests.filter(({ status }) => status === "passed").map(({ id }) => id));
}

export function countTests(tests: TestCase[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) counts[status]++;
  return counts;
}
