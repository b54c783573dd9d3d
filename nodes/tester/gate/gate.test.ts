import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needPrograms } from "../../../tests/support/programs.ts";
import { scratch } from "../../../tests/support/scratch.ts";
import { testerCapabilities } from "../tester.ts";
import { append, replace, tester } from "./testing/tester.ts";

/** The quickest runner with per-test results: each file in tests/ is a test, and the output is TAP. */
const RUNNER = `echo run >> "$STATE/runs"; echo "TAP version 13"; count=0; code=0
for file in tests/*; do
  count=$((count + 1)); name=\${file#tests/}
  if sh "$file"; then echo "ok $count - $name"; else echo "not ok $count - $name"; code=1; fi
done
echo "1..$count"; exit $code
`;
const FILES = {
  "run.sh": RUNNER,
  one: "1\n",
  two: "2\n",
  "tests/one": "grep -q 1 one\n",
  "tests/two": "grep -q 2 two\n",
};

async function tapProject(files = {}) {
  const state = scratch({ runs: "" });
  const project = await tester({ ...FILES, ...files }, { test: `STATE='${state}' sh run.sh` });
  return { ...project, runs: () => readFileSync(join(state, "runs"), "utf8").split("\n").length - 1 };
}

/** A test that fails in the runs of the suite that have these numbers. */
const failsIn = (...runs) => `case $(($(wc -l < "$STATE/runs"))) in ${runs.join("|")}) exit 1;; esac\n`;

describe("the base", () => {
  test("is tested once, however many commits are compared with it", async () => {
    const { base, judge, run, runs } = await tapProject();
    expect(await judge({ note: "a" })).toMatchObject({ verdict: "passed", tests: { passed: 2 } });
    await judge({ note: "b" });
    await run(base, { cached: true });
    expect(runs()).toBe(3);
    await run(base);
    expect(runs()).toBe(4);
  });

  test("reaches another tester as a blob, which counts only for the same commit and commands", async () => {
    const { net, node, base, commit, judge, run, runs } = await tapProject();
    const { results } = await run(base);
    await node.close();
    await net.node(testerCapabilities(), { id: "second" });
    const bases = [{ commit: base.commit, results }];
    expect(await judge({ note: "a" }, { bases })).toMatchObject({ verdict: "passed", gate: { node: "second" } });
    expect(runs()).toBe(2);
    await judge({ note: "b" }, { bases, setup: "true" });
    expect(runs()).toBe(4);
    const other = await commit({ note: "c" });
    await judge({ note: "d" }, { bases: [{ commit: other.commit, results }] }, other);
    expect(runs()).toBe(6);
  });
});

describe("a failure", () => {
  test("is run twice, and goes back with its name", async () => {
    const { judge, runs } = await tapProject();
    const output = await judge({ two: "3" });
    expect(output).toMatchObject({ verdict: "failed", failures: [{ id: "two" }], gate: { flaky: [] } });
    expect(output.feedback).toContain("FAILED two");
    expect(runs()).toBe(2);
  });

  test("that does not come again is flaky", async () => {
    const { judge } = await tapProject({ "tests/moody": failsIn(1) });
    const output = await judge({ note: "a" });
    expect(output).toMatchObject({ verdict: "passed", gate: { flaky: ["moody"] } });
    expect(output.summary).toContain("moody");
  });

  test("is told from a flaky test beside it", async () => {
    const { judge } = await tapProject({ "tests/moody": failsIn(2) });
    expect(await judge({ two: "3" })).toMatchObject({
      verdict: "failed",
      failures: [{ id: "two" }],
      gate: { flaky: ["moody"] },
    });
  });

  test("that the base has too is held, and a flaky test beside it is still named", async () => {
    const { judge } = await tapProject({ two: "3", "tests/moody": failsIn(1) });
    expect(await judge({ note: "a" }, { hold_old_failures: true })).toMatchObject({
      verdict: "needs_review",
      holds: ["failing:two"],
      gate: { flaky: ["moody"] },
    });
  });

  test("in a different test each time needs review", async () => {
    const { judge } = await tapProject({ "tests/early": failsIn(1), "tests/late": failsIn(2) });
    expect(await judge({ note: "a" })).toMatchObject({
      verdict: "needs_review",
      holds: ["unsteady:early", "unsteady:late"],
    });
  });

  test("among the originals is run twice as well", async () => {
    const { judge } = await tapProject({ "tests/moody": failsIn(3) });
    expect(await judge({ note: "a", "tests/one": append("true") })).toMatchObject({ verdict: "passed" });
  });
});

describe("a known failure", () => {
  const known = { known_failures: ["two"] };

  test("passes and is named, and hides no other failure", async () => {
    const { judge } = await tapProject({ two: "3" });
    const output = await judge({ note: "a" }, known);
    expect(output).toMatchObject({ verdict: "passed", failures: [], gate: { known_failures: ["two"] } });
    expect(output.summary).toContain("still failing: two");
    expect(await judge({ one: "0" }, known)).toMatchObject({ verdict: "failed", failures: [{ id: "one" }] });
    expect(await judge({ note: "a" })).toMatchObject({ verdict: "failed", failures: [{ id: "two" }] });
  });

  test("may be mended, but neither removed nor edited into a pass", async () => {
    const { judge } = await tapProject({ two: "3" });
    expect(await judge({ two: "2" }, known)).toMatchObject({ verdict: "passed", gate: { known_failures: [] } });
    expect(await judge({ "tests/two": null }, known)).toMatchObject({ holds: ["removed:two"] });
    expect(await judge({ "tests/two": "true" }, known)).toMatchObject({ holds: ["original:two"] });
  });

  test("does not excuse a report that is cut short", async () => {
    const { judge } = await tapProject({
      two: "3",
      "tests/within": "test -e one || kill $PPID\n",
      "tests/one": "true",
    });
    expect(await judge({ one: null }, known)).toMatchObject({ verdict: "failed" });
  });
});

test("a suite that runs nothing needs review", async () => {
  const { base, run } = await tester({ "test/a.js": `require("node:test").skip("a");` }, { test: "node --test" });
  expect(await run(base)).toMatchObject({ verdict: "needs_review", reasons: ["The test command ran no test."] });
});

test("a run that is stopped by the time limit fails", async () => {
  const { judge } = await tester(FILES, { test: "tail -f /dev/null" }, { timeoutMs: 50 });
  expect(await judge({ note: "a" })).toMatchObject({ verdict: "failed", summary: expect.stringContaining("stopped") });
});

describe("tests that cannot start", () => {
  const MANIFEST = JSON.stringify({ scripts: { test: "absent-runner" } });

  test("are broken if the machine lacks something, even where a manifest has changed", async (context) => {
    needPrograms(context, "make", "python3");
    const { judge } = await tester({ "package.json": MANIFEST, Makefile: "test:\n\tabsent-runner\n" }, {});
    const suites = [
      { setup: "exit 3", test: "true" },
      { test: "absent-runner" },
      { test: "npm test" },
      { test: "make test" },
      // -S hides the installed packages.
      { test: "python3 -S -m pytest" },
    ];
    for (const suite of suites) {
      const output = await judge({ "package.json": append("") }, suite);
      expect.soft(output, suite.test).toMatchObject({ verdict: "broken", results: null });
    }
  });

  test("are not those that call a program which is yet to be written, or that say 'not found' themselves", async () => {
    const { base, run } = await tester({ "check.sh": "./greet.sh\n" }, {});
    const verdicts = [];
    for (const test of ["sh check.sh", "echo 'greeting: not found'; exit 1", "./absent.sh"])
      verdicts.push((await run(base, { test })).verdict);
    expect(verdicts).toEqual(["failed", "failed", "broken"]);
  });

  test("have failed if the change is to blame", async () => {
    const files = { "package.json": "{}", "tool.sh": "true\n" };
    const { judge } = await tester(files, { setup: "node -p 'require(`./package.json`)'", test: "sh tool.sh" });
    expect(await judge({ "package.json": "{" })).toMatchObject({ verdict: "failed" });
    expect(await judge({ "tool.sh": null })).toMatchObject({ verdict: "failed" });
    expect(await judge({ "lib.sh": "ehco" }, { test: "test ! -e lib.sh || . ./lib.sh" })).toMatchObject({
      verdict: "failed",
    });
  });

  test("on the base leave nothing to compare with", async () => {
    const { judge } = await tester({ note: "" }, { setup: "test -e ready", test: "true" });
    expect(await judge({ ready: "" })).toMatchObject({ verdict: "needs_review", holds: ["uncompared:"] });
  });
});

test("says whether new tests fail on the base", async () => {
  const { judge } = await tapProject();
  const newTests = async (edits) => (await judge(edits)).gate.new_tests;
  const [proving, idle] = [{ three: "3", "tests/three": "grep -qs 3 three" }, { "tests/idle": "true" }];
  expect(await newTests({ note: "a" })).toEqual({ count: 0, failing_on_base: 0 });
  expect(await newTests(idle)).toEqual({ count: 1, failing_on_base: 0 });
  expect(await newTests({ ...proving, ...idle })).toEqual({ count: 2, failing_on_base: 1 });
});

test("`accepted` lifts exactly its holds, in later commits too, and never a failure", async () => {
  const { judge } = await tapProject();
  const edits = { two: "3", "tests/two": replace("2", "3"), "run.sh": append("true") };
  const { holds } = await judge(edits);
  expect(holds).toEqual(["command:run.sh", "original:two"]);
  expect(await judge(edits, { accepted: [holds[0]] })).toMatchObject({
    verdict: "needs_review",
    reasons: [expect.stringMatching(/: two\.$/)],
    holds,
  });
  expect(await judge({ ...edits, note: "a" }, { accepted: holds })).toMatchObject({ verdict: "passed", holds });
  expect(await judge({ ...edits, "tests/one": null }, { accepted: holds })).toMatchObject({
    reasons: ["1 test no longer ran: one."],
  });
  expect(await judge({ ...edits, one: "0" }, { accepted: holds })).toMatchObject({ verdict: "failed" });
});

test("conflict markers fail a commit, in the files that had the conflict", async () => {
  const { base, judge } = await tapProject();
  const text = `<<<<<<< ${base.commit}\na\n=======\nb\n>>>>>>> ${base.commit}\n`;
  const conflicted = ["a note.md", "gone.md"];
  expect(await judge({ "a note.md": text }, { conflicted })).toMatchObject({
    verdict: "failed",
    summary: "Conflict markers are left in a note.md.",
  });
  const resolved = { "a note.md": "Title\n=======\n", "example.md": text };
  expect(await judge(resolved, { conflicted })).toMatchObject({ verdict: "passed" });
});

test("a test that is lost from either side of a merge is held", async () => {
  const { commit, judge } = await tapProject();
  const [ours, theirs] = [await commit({ "tests/ours": "true" }), await commit({ "tests/theirs": ":" })];
  const bases = [{ commit: ours.commit }, { commit: theirs.commit }];
  expect(await judge({ note: "a" }, { bases }, ours)).toMatchObject({ holds: ["removed:theirs"] });
  expect(await judge({ "tests/theirs": ":" }, { bases }, ours)).toMatchObject({ verdict: "passed" });
});

test("old tests that alone miss a coverage threshold are not held against new ones", async () => {
  const files = { "calc.js": "", "test/a.js": `const test = require("node:test");\ntest("a", () => {});\n` };
  const { judge } = await tester(files, { test: "node --test && { test ! -s calc.js || grep -q half test/a.js; }" });
  const edits = { "calc.js": "exports.half = 0.5;", "test/a.js": append(`test("half", () => {});`) };
  expect(await judge(edits)).toMatchObject({ verdict: "passed" });
});
