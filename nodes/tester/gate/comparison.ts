// Two runs, test by test.
import type { SuiteResult, TestCase } from "../results/suite.ts";
import { holdsOf, type Hold } from "./holds.ts";

const OUTSIDE_ANY_TEST =
  /^(cargo build|cargo test|go test|vitest: unhandled errors|pytest: ended early)$|"(before|after) (all|each)" hook/;

export interface Pairing {
  /** Each test of the earlier run, and the same test in the later one, if it is there. */
  pairs: Map<TestCase, TestCase | undefined>;
  /** Some test was known again only by its name, in another file or package. */
  hasMoves: boolean;
}

/** A file or a package that did not load, or a hook that threw. Such an entry goes away when the code is mended. */
function isPlaceholder({ id, file, status }: TestCase, runners: string[]): boolean {
  if (status !== "failed") return false;
  const name = id.replace(/ #\d+$/, "");
  return name === file || OUTSIDE_ANY_TEST.test(name) || (runners.includes("go") && !name.includes(" > "));
}

/** Tests by id, and one test for each group: a test may have become a group of tests. */
function byIdAndGroup(tests: TestCase[]): Map<string, TestCase> {
  const found = new Map(tests.map((test) => [test.id, test]));
  for (const test of tests) {
    for (let end = test.id.lastIndexOf(" > "); end > 0; end = test.id.lastIndexOf(" > ", end - 1)) {
      const group = test.id.slice(0, end);
      if (!found.has(group)) found.set(group, test);
    }
  }
  return found;
}

/** Without the file, package or target. */
function nameOf({ id }: TestCase): string {
  return id.slice(id.indexOf(" > ") + 1);
}

export function pairTests(before: SuiteResult, after: SuiteResult, renames: ReadonlyMap<string, string>): Pairing {
  const present = byIdAndGroup(after.tests);
  const pairs: Pairing["pairs"] = new Map();
  for (const test of before.tests.filter((each) => !isPlaceholder(each, before.runners))) {
    const { id, file = "" } = test;
    pairs.set(test, present.get((renames.get(file) ?? file) + id.slice(file.length)) ?? present.get(id));
  }

  const taken = new Set(pairs.values());
  const newcomers = new Map<string, TestCase[]>();
  for (const test of after.tests.filter((each) => !taken.has(each))) {
    if (!newcomers.get(nameOf(test))?.push(test)) newcomers.set(nameOf(test), [test]);
  }
  let hasMoves = false;
  for (const [test, now] of pairs) {
    const moved = now ? undefined : newcomers.get(nameOf(test))?.pop();
    if (!moved) continue;
    pairs.set(test, moved);
    hasMoves = true;
  }
  return { pairs, hasMoves };
}

export function lostTests({ pairs }: Pairing): Hold[] {
  return [...pairs].flatMap(([{ id, status }, now]) => {
    if (!now) return holdsOf("removed", [id]);
    return holdsOf("skipped", status !== "skipped" && now.status === "skipped" ? [id] : []);
  });
}
