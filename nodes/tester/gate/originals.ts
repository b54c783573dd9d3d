// The old tests on the new code, and the new tests on the old.
import { basename } from "node:path/posix";
import type { GateFacts } from "../../../protocol/capabilities.ts";
import type { Bench } from "../bench.ts";
import { passedIn, type Outcome } from "../outcome.ts";
import type { Change } from "./change.ts";
import { lostTests, pairTests, type Pairing } from "./comparison.ts";
import { holdsOf, type Hold } from "./holds.ts";
import { withTestsOf } from "./overlay.ts";
import { readFiles } from "./read-files.ts";
import { TEST_PATH, type TestChanges } from "./test-files.ts";

/** These give each test file a process or a context of its own, so a new file cannot reach into the others. */
const ISOLATING_RUNNERS = new Set(["vitest", "jest", "node:test", "cargo"]);
const LISTS_FILES = /(^|\/)(package\.json|Cargo\.toml|Makefile)$/;
/** These report tests without their files. */
const FILES_BY_RUNNER = new Map([
  ["go", "_test.go"],
  ["cargo", ".rs"],
]);

export interface Comparison {
  change: Change;
  tests: TestChanges;
  before: Outcome;
  after: Outcome;
  pairing: Pairing;
}

export async function checkOriginals(bench: Bench, comparison: Comparison): Promise<Hold[]> {
  const { change, tests, after, pairing } = comparison;
  const { base, candidate } = change;
  const edited = [...tests.files, ...tests.embedded].filter((path) => base.has(path));
  const doubtful = tests.doubtful.filter((path) => base.has(path));
  if (after.seen.runners.length === 0 && edited.length + doubtful.length > 0)
    return holdsOf("edited", edited.concat(doubtful));
  if (!hadTests(comparison)) return [];

  const files = await filesToPutBack(bench, comparison);
  const isIsolated = after.seen.runners.every((runner) => ISOLATING_RUNNERS.has(runner));
  const mayAffectOldTests =
    edited.length > 0 || pairing.hasMoves || (files.length > 0 && !(isIsolated && arePlainTests(files, after)));
  // Source that is put back would hide its own faults, so the certain files are also tried without the doubtful ones.
  const tries = [...(mayAffectOldTests ? [files] : []), ...(doubtful.length > 0 ? [files.concat(doubtful)] : [])];
  for (const paths of tries) {
    const commit = await withTestsOf(bench, candidate, base, paths, tests.embedded);
    const holds = await runOriginals(bench, commit, comparison, paths.concat(tests.embedded));
    if (holds.length > 0) return holds;
  }
  return [];
}

/** With no tests at all, many runners exit with an error. */
function hadTests({ before: { seen }, change }: Comparison): boolean {
  const isListComplete = seen.runners.length > 0 && seen.problems.length === 0;
  return seen.tests.length > 0 || (!isListComplete && change.base.paths(TEST_PATH).length > 0);
}

async function filesToPutBack({ mirror }: Bench, { change, tests }: Comparison): Promise<string[]> {
  const { base, candidate, renames, paths } = change;
  const testFiles = new Set(tests.files);
  // A file that has moved, unedited, along with the source would not find its imports at its old place.
  const hasSourceMoved = paths.some((path) => !candidate.has(path) && !testFiles.has(path));
  const moved = [...renames].filter(([from, to]) => base.files.get(from)?.blob === candidate.files.get(to)?.blob);
  const staying = new Set(hasSourceMoved ? moved.flat() : []);
  // A new file that a manifest names cannot be taken away.
  const manifests = await readFiles(
    mirror.git,
    candidate,
    paths.filter((path) => LISTS_FILES.test(path)),
  );
  const listed = new Set([...manifests.values()].flatMap((text) => text.split(/[\s"'/\\]+/)));
  return tests.files.filter((path) => !staying.has(path) && (base.has(path) || !listed.has(basename(path))));
}

/** Whether the runner reports on each of these files, test by test. */
function arePlainTests(paths: string[], ...runs: Outcome[]): boolean {
  const reported = new Set(runs.flatMap(({ seen }) => seen.tests.map(({ file }) => file)));
  const endings = runs.flatMap(({ seen }) => seen.runners.flatMap((runner) => FILES_BY_RUNNER.get(runner) ?? []));
  return paths.every((path) => reported.has(path) || endings.some((ending) => path.endsWith(ending)));
}

async function runOriginals(bench: Bench, commit: string, comparison: Comparison, paths: string[]): Promise<Hold[]> {
  const { change, before, after } = comparison;
  const passing = passedIn(after);
  const failuresOf = (outcome: Outcome): string[] => {
    const { failures, knownFailures, hasFailed, seen } = outcome;
    // A known failure may go on failing, but not be edited into a pass.
    const failed = failures.map(({ id }) => id).concat(knownFailures.filter((id) => passing.has(id)));
    if (failed.length > 0 || !hasFailed) return failed;
    // Old tests alone can miss a coverage threshold. That is no failure of theirs, where each has its own result.
    const isReportWhole = seen.tests.length > 0 && seen.problems.length === 0 && seen.timedOutAfterMs === undefined;
    return isReportWhole && arePlainTests(paths, before, after) ? [] : paths;
  };

  const run = (): Promise<Outcome> => bench.run(commit, "the tests as they were, on the new code");
  let outcome = (await bench.recall(commit)) ?? (await run());
  if (failuresOf(outcome).length > 0 && outcome.seen.timedOutAfterMs === undefined) outcome = await run();
  const failures = failuresOf(outcome);
  if (failures.length > 0) return holdsOf("original", failures);
  return [
    ...holdsOf("incomplete", outcome.seen.problems),
    ...lostTests(pairTests(before.seen, outcome.seen, change.renames)),
    // Where the base did not build, this run is the only list of the tests that there were.
    ...(before.hasFailed ? lostTests(pairTests(outcome.seen, after.seen, change.renames)) : []),
  ];
}

export async function proveNewTests(
  bench: Bench,
  { change, tests, before, after, pairing }: Comparison,
): Promise<GateFacts["new_tests"]> {
  if (after.seen.runners.length === 0) return null;
  const old = new Set(pairing.pairs.values());
  const added = after.seen.tests.filter((test) => test.status === "passed" && !old.has(test));
  if (added.length === 0) return { count: 0, failing_on_base: 0 };
  const files = tests.files.concat(tests.doubtful);
  let outcome = before;
  if (files.length + tests.embedded.length > 0) {
    const commit = await withTestsOf(bench, change.base, change.candidate, files, tests.embedded);
    outcome = (await bench.recall(commit)) ?? (await bench.run(commit, "the new tests, on the old code"));
  }
  if (outcome.cannotStart) return null;
  const passing = passedIn(outcome);
  return { count: added.length, failing_on_base: added.filter(({ id }) => !passing.has(id)).length };
}
