// Two runs, test by test.
import type { TestCase } from "../results/suite.ts";
import { holdsOf, type Hold } from "./holds.ts";

/** Failures that belong to no test. They go away when the code is mended. */
const NOT_A_TEST = /^(cargo build|cargo test|go test|vitest: unhandled errors)( #\d+)?$/;

/** A test that has moved with its file is the same test. */
export function idAfterRenames({ id, file }: TestCase, renames: ReadonlyMap<string, string>): string {
  const moved = file === undefined ? undefined : renames.get(file);
  return moved === undefined ? id : moved + id.slice(file!.length);
}

/** Every id, and every group that has tests in it. A file that would not load is one entry before, and a group after. */
function idsAndGroups(tests: TestCase[]): Set<string> {
  const found = new Set<string>();
  for (const { id } of tests) {
    for (let end = id.length; end > 0; end = id.lastIndexOf(" > ", end - 1)) found.add(id.slice(0, end));
  }
  return found;
}

export function lostTests(before: TestCase[], after: TestCase[], renames: ReadonlyMap<string, string>): Hold[] {
  const present = idsAndGroups(after);
  const skipped = new Set(after.filter(({ status }) => status === "skipped").map(({ id }) => id));
  const real = before.filter(({ id }) => !NOT_A_TEST.test(id));
  const ids = (matches: (test: TestCase, idNow: string) => boolean): string[] =>
    real.filter((test) => matches(test, idAfterRenames(test, renames))).map(({ id }) => id);
  return [
    ...holdsOf(
      "removed",
      ids(({ id }, idNow) => !present.has(idNow) && !present.has(id)),
    ),
    ...holdsOf(
      "skipped",
      ids(({ status }, idNow) => status !== "skipped" && skipped.has(idNow)),
    ),
  ];
}
