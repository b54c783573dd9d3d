import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratch } from "../../../tests/support/scratch.ts";
import { project, suite } from "./testing/project.ts";

const JUNIT = `<testsuite name="s"><testcase name="adds"/></testsuite>`;

test("an unknown command is judged by its exit code", async () => {
  const result = await suite(project({}), `echo ok; node -e 'process.exit(3)'`);
  expect(result).toMatchObject({ exitCode: 3, runners: [], tests: [], problems: [] });
});

test("printed TAP gives tests, and its plan is checked", async () => {
  const result = await suite(project({}), String.raw`printf '1..3\nok 1 adds\nnot ok 2 carries\n'`);
  expect(result).toMatchObject({ runners: ["tap"], problems: ["The TAP output planned 3 tests but has 2."] });
  expect(result.statuses).toEqual({ adds: "passed", carries: "failed" });
});

test("TAP is found after a very long line and before very many", async () => {
  const noise = (text) => `node -e 'process.stdout.write("${text}".repeat(1e5))'`;
  const command = [noise("x".repeat(200)), String.raw`printf '\n1..1\nok 1 adds\n'`, noise("# chatter\\n")];
  const result = await suite(project({}), command.join("; "));
  expect(result).toMatchObject({ statuses: { adds: "passed" }, problems: [] });
});

test("a program that looks itself up again on PATH, as version managers do, does not loop", async () => {
  const directory = project({
    "manager/node": `#!/bin/sh\nPATH=$(echo "$PATH" | sed "s|$PWD/manager:||")\nexec node "$@"\n`,
  });
  const manager = `chmod +x manager/node; PATH=$(echo "$PATH" | sed "s|:|:$PWD/manager:|")`;
  expect(await suite(directory, `${manager}; node -p 6*7`)).toMatchObject({ exitCode: 0, log: "42\n" });
});

describe("configured reports", () => {
  test("alone count, in any of the formats", async () => {
    const directory = project({
      "a.test.js": `it("adds", () => {}); it("carries", () => { throw new Error("lost <the> carry"); });`,
      "n.js": `const { it } = require("node:test"); it("from node", () => {}); it.skip("later", () => {});`,
      "go.json": `{"Action":"pass","Package":"m","Test":"TestA"}\n{"Action":"pass","Package":"m"}\n`,
    });
    const commands = [
      "mkdir out",
      "jest --cacheDirectory .cache --json --outputFile out/jest.json",
      "node --test --test-reporter=junit n.js > out/node.xml",
      "mocha -R tap a.test.js > out/mocha.tap",
      "cp go.json out",
      String.raw`printf '1..1\nok 1 unlisted\n'`,
    ];
    const result = await suite(directory, commands.join("; "), ["out/*"]);
    expect(result).toMatchObject({ runners: ["go", "jest", "junit", "tap"], problems: [] });
    expect(result.tests.map(({ id, status }) => `${id.split(" > ").at(-1)} ${status}`).sort()).toEqual([
      "TestA passed",
      "adds passed",
      "adds passed",
      "carries failed",
      "carries failed",
      "from node passed",
      "later skipped",
    ]);
    expect(result.messages["a.test.js > carries"]).toContain("lost <the> carry");
  });

  test("a file that was already there counts only once it is written again", async () => {
    const directory = project({ "junit.xml": JUNIT });
    expect(await suite(directory, "true", ["*.xml"])).toMatchObject({
      tests: [],
      problems: ["The test command wrote no report that matches *.xml."],
    });
    const again = await suite(directory, `echo '${JUNIT}' > junit.xml`, ["*.xml"]);
    expect(again).toMatchObject({ statuses: { "s > adds": "passed" }, problems: [] });
  });

  test.for([
    ["", /is empty/],
    [JUNIT.slice(0, -5), /cut off/],
    ["<testsuites/>", /list no tests/],
    ["<html></html>", /no test suite/],
    [`{"testResults":[`, /cut off/],
    [`{"Action":"run","Package":"m","Test":"TestA"}`, /no result for package m/],
    ["ok 1 adds", /without a plan/],
    ["all good", /is not JUnit XML/],
  ] as const)("%j is a problem", async ([content, problem]) => {
    const result = await suite(project({ source: content }), "cp source report", ["report"]);
    expect(result.problems).toEqual([expect.stringMatching(problem)]);
  });

  test("a link to a file outside the checkout is not read", async () => {
    const outside = join(scratch({ "junit.xml": JUNIT }), "junit.xml");
    const result = await suite(project({}), `ln -s '${outside}' junit.xml`, ["*.xml"]);
    expect(result).toMatchObject({ tests: [], problems: [expect.stringContaining("outside the checkout")] });
  });
});
