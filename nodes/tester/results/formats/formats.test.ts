import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCargo } from "./cargo.ts";
import { parseGoJson } from "./go.ts";
import { parseJestJson } from "./jest.ts";
import { parseJunit } from "./junit.ts";
import { parseTap } from "./tap.ts";

const summary = ({ entries }) => entries.map(({ names, status }) => `${names.join(" > ")}: ${status}`);
const tap = (text) => parseTap(text.split("\n"));

describe("TAP", () => {
  test("names subtests by their groups, and gives each failure its own text", async () => {
    const [report] = await tap(`TAP version 14
# Subtest: sum
    not ok 1 - carries
      ---
      error: |-
        ok 7 - only text
      ...
    not ok 2 - borrows
    # lost the borrow
    ok 3 - later # SKIP slow
    not ok 4 - known # TODO
    1..4
not ok 1 - sum # time=3ms
1..1`);
    expect(summary(report)).toEqual([
      "sum > carries: failed",
      "sum > borrows: failed",
      "sum > later: skipped",
      "sum > known: skipped",
    ]);
    expect(report.entries[0].message).toContain("only text");
    expect(report.entries[1].message).toContain("lost the borrow");
    expect(report.problems).toEqual([]);
  });

  test("reads one document after another, among other text", async () => {
    const reports = await tap("ok\n1..1\nok 1 a\nok then\nTAP version 13\n# sum\nok 1 b\n1..1\nok 1 - c\n1..1");
    expect(reports.flatMap(summary)).toEqual(["a: passed", "sum > b: passed", "c: passed"]);
    expect(reports.flatMap(({ problems }) => problems)).toEqual([]);
  });

  test.for(["TAP version 13", "1..2\nok 1\nBail out! no database", "1..1\nok 1\nok 2", "1..2\nok 1\nok 1"])(
    "%j is a problem",
    async (text) => expect((await tap(text))[0].problems).toHaveLength(1),
  );

  test("a document is whole only with all its lines", async () => {
    const outcomes = fc.array(fc.boolean(), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(outcomes, fc.boolean(), fc.nat(), async (oks, planFirst, cut) => {
        const points = oks.map((ok, index) => `${ok ? "ok" : "not ok"} ${index + 1} - t${index}`);
        const lines = planFirst ? [`1..${oks.length}`, ...points] : [...points, `1..${oks.length}`];
        const [whole] = await parseTap(lines);
        expect(whole.entries.map(({ status }) => status === "passed")).toEqual(oks);
        expect(whole.problems).toEqual([]);
        expect((await parseTap(lines.slice(0, 1 + (cut % oks.length))))[0].problems).toHaveLength(1);
      }),
      { seed: 1 },
    );
  });
});

describe("JUnit XML", () => {
  const xml = `<?xml version="1.0"?><testsuites><testcase name="top"/>
<testsuite name="Sum" errors="1"><testsuite name="inner">
  <testcase classname="Sum" name="007 &amp; &#233;"><system-out>a &lt; b</system-out></testcase>
  <testcase name="carries"><failure message="lost"><![CDATA[at <a>]]></failure></testcase>
  <testcase name="crashes"><error/></testcase><testcase name="later"><skipped/></testcase>
</testsuite></testsuite><testsuite name="Unloaded" errors="1"/></testsuites>`;

  test("reads nested suites, and failures of a whole suite", () => {
    const report = parseJunit(xml);
    expect(summary(report)).toEqual([
      "top: passed",
      "Sum > inner > 007 & é: passed",
      "Sum > inner > carries: failed",
      "Sum > inner > crashes: failed",
      "Sum > inner > later: skipped",
      "Unloaded: failed",
    ]);
    expect(report.entries[2].message).toBe("lost\nat <a>");
  });

  test("refuses a file that is cut off anywhere", () => {
    for (let length = 0; length < xml.length; length++) {
      expect(() => parseJunit(xml.slice(0, length))).toThrow(/cut off/);
    }
  });

  test("decodes any number of entities", () => {
    const { entries } = parseJunit(`<testsuite>${'<testcase name="a &gt; b"/>'.repeat(5000)}</testsuite>`);
    expect(entries.at(-1)?.names).toEqual(["a > b"]);
  });
});

test("Jest JSON has a failed entry for a file that did not load", () => {
  const testResults = [{ name: "/a.js", status: "failed", message: "no module", assertionResults: [] }];
  expect(parseJestJson(JSON.stringify({ testResults })).entries).toEqual([
    { file: "/a.js", names: [], status: "failed", message: "no module" },
  ]);
});

test("go before 1.24 reports a build failure in plain text", async () => {
  expect(summary(await parseGoJson(["FAIL\tm/a [build failed]"]))).toEqual(["m/a: failed"]);
});

describe("cargo", () => {
  const cargo = (text) =>
    parseCargo(`     Running unittests src/lib.rs (target/debug/deps/c-0123456789abcdef)\n${text}`.split("\n"));

  test("finds results that a test's output parted from their names", async () => {
    const report = await cargo(`running 2 tests
test a ... chatter
ok
test b ... more chatter
FAILED
failures:
failures:
    b
test result: FAILED. 1 passed; 1 failed; 0 ignored`);
    expect(summary(report)).toEqual(["c (src/lib.rs) > a: passed", "c (src/lib.rs) > b: failed"]);
    expect(report.problems).toEqual([]);
  });

  test("totals that differ from the list are a problem", async () => {
    const report = await cargo("running 2 tests\n..\ntest result: ok. 2 passed; 0 failed; 0 ignored");
    expect(report.problems).toHaveLength(1);
  });
});
