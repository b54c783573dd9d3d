// The old tests on the new code, and the new tests on the old.
import { basename } from "node:path/posix";
import type { GateFacts } from "../../../protocol/capabilities.ts";
import type { Bench } from "../bench.ts";
import type { Outcome } from "../outcome.ts";
import type { Change } from "./change.ts";
import { idAfterRenames, lostTests } from "./comparison.ts";
import { holdsOf, type Hold } from "./holds.ts";
import { withTestsOf, type TestChanges } from "./test-files.ts";

/** These give each test file a process or a context of its own, so a new file cannot reach into the others. */
const ISOLATING_RUNNERS = new Set(["vitest", "jest", "node:test", "cargo"]);
const LISTS_FILES = /(^|\/)(package\.json|Cargo\.toml|Makefile)$/;

export interface Comparison {
  change: Change;
  tests: TestChanges;
  before: Outcome;
  after: Outcome;
}

export async function checkOriginals(bench: Bench, { change, tests, before, after }: Comparison): Promise<Hold[]> {
  const { base, candidate, renames } = change;
  const edited = [...tests.files, ...tests.inline].filter((path) => base.has(path));
  if (after.seen.runners.length === 0) return holdsOf("edited", edited);
  const added = tests.files.filter((path) => !base.has(path));
  if (edited.length === 0 && (before.seen.tests.length === 0 || areHarmless(added, after))) return [];

  // A moved file stays where it is now, since its imports have moved with it; unless it was edited too, and then both run.
  const isUnedited = (path: string): boolean =>
    base.files.get(path)?.blob === candidate.files.get(renames.get(path) ?? "")?.blob;
  const staying = new Set([...renames].flatMap(([from, to]) => (isUnedited(from) ? [from, to] : [])));
  const lists = await Promise.all(
    change.paths.filter((path) => LISTS_FILES.test(path)).map((path) => candidate.read(path)),
  );
  const isListed = (path: string): boolean => !base.has(path) && lists.some((list) => list.includes(basename(path)));
  const files = tests.files.filter((path) => !staying.has(path) && !isListed(path));
  const commit = await withTestsOf(bench, candidate, base, { files, inline: tests.inline });

  let outcome = await bench.recall(commit);
  for (let tries = 0; tries < 2 && (!outcome || outcome.hasFailed); tries++)
    outcome = await bench.run(commit, "the tests as they were, on the new code");
  const { hasFailed, failures, seen } = outcome!;
  if (hasFailed) return holdsOf("original", failures.length > 0 ? failures.map(({ id }) => id) : edited.concat(added));
  // Where the base did not build, this run is the only list of the tests that there were.
  return before.hasFailed ? lostTests(seen.tests, after.seen.tests, renames) : holdsOf("incomplete", seen.problems);
}

function areHarmless(added: string[], { seen }: Outcome): boolean {
  const reported = new Set(seen.tests.map(({ file }) => file));
  const isPlainTest = (path: string): boolean => reported.has(path) || path.endsWith(".rs");
  return (
    added.length === 0 || (seen.runners.every((runner) => ISOLATING_RUNNERS.has(runner)) && added.every(isPlainTest))
  );
}

export async function proveNewTests(
  bench: Bench,
  { change, tests, before, after }: Comparison,
): Promise<GateFacts["new_tests"]> {
  if (after.seen.runners.length === 0) return null;
  const old = new Set(before.seen.tests.flatMap((test) => [test.id, idAfterRenames(test, change.renames)]));
  const added = after.seen.tests.filter(({ id, status }) => status === "passed" && !old.has(id));
  if (added.length === 0) return { count: 0, failing_on_base: 0 };
  const isOwnWork = tests.files.length + tests.inline.length > 0;
  const commit = isOwnWork ? await withTestsOf(bench, change.base, change.candidate, tests) : undefined;
  const outcome = commit
    ? ((await bench.recall(commit)) ?? (await bench.run(commit, "the new tests, on the old code")))
    : before;
  if (outcome.cannotStart) return null;
  const passing = new Set(outcome.seen.tests.filter(({ status }) => status === "passed").map(({ id }) => id));
  return { count: added.length, failing_on_base: added.filter(({ id }) => !passing.has(id)).length };
}
