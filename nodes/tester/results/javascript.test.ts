import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needPrograms } from "../../../tests/support/programs.ts";
import { makeTest, npmTest, project, suite } from "./testing/project.ts";

const MIXED = `describe("sum", () => {
  it("adds", () => {});
  it("carries", () => { throw new Error("lost the carry"); });
  it.skip("later", () => {});
  it("adds", () => {});
});`;
const PASSING = `it("adds", () => {});`;
const EXITING = `it("adds", () => {}); it("leaves", () => process.exit(0)); it("never", () => { throw new Error(); });`;
const FAILING_FIXTURE = `require("node:test")("fixture", () => { throw new Error("meant"); });`;
const NESTING = `it("starts a runner", () => {
  const { NODE_TEST_CONTEXT, ...env } = process.env;
  const args = ["--test", "--test-reporter=tap", "fixture.cjs"];
  const { status } = require("node:child_process").spawnSync("node", args, { env, stdio: "inherit" });
  if (status !== 1) throw new Error("the fixture should have failed");
});`;
const NODE_TEST = `const { after, describe, it } = require("node:test");\n`;

describe.for([
  { runner: "vitest", command: "vitest run --globals", imports: "" },
  { runner: "jest", command: "jest --cacheDirectory .cache", imports: "" },
  { runner: "mocha", command: "mocha '*.test.js'", imports: "" },
  { runner: "node:test", command: "node --test", imports: NODE_TEST },
])("$runner", ({ runner, command, imports }) => {
  test("gives each test's result behind npm test, and keeps the log and the exit code", async () => {
    const result = await suite(project({ ...npmTest(command), "a.test.js": imports + MIXED }), "npm test");
    expect(result).toMatchObject({ exitCode: 1, runners: [runner], problems: [] });
    expect(result.tests).toEqual([
      { id: "a.test.js > sum > adds", file: "a.test.js", status: "passed" },
      { id: "a.test.js > sum > adds #2", file: "a.test.js", status: "passed" },
      {
        id: "a.test.js > sum > carries",
        file: "a.test.js",
        status: "failed",
        message: expect.stringContaining("lost the carry"),
      },
      { id: "a.test.js > sum > later", file: "a.test.js", status: "skipped" },
    ]);
    expect(result.log).toContain("lost the carry");
  });

  test("works behind make with NODE_OPTIONS replaced, and leaves out a runner that a test starts", async (context) => {
    needPrograms(context, "make");
    const directory = project({
      ...makeTest(`NODE_OPTIONS=--no-warnings ${command}`),
      "a.test.js": imports + NESTING,
      "fixture.cjs": FAILING_FIXTURE,
    });
    const result = await suite(directory, "make test");
    expect(result).toMatchObject({ exitCode: 0, runners: [runner], problems: [] });
    expect(result.statuses).toEqual({ "a.test.js > starts a runner": "passed" });
  });

  test("fails a file that does not load", async () => {
    const result = await suite(project({ "a.test.js": `require("./absent.js");` }), command);
    expect(result).toMatchObject({ exitCode: 1, problems: [] });
    expect(result.statuses).toEqual({ "a.test.js": "failed" });
    expect(result.messages["a.test.js"]).toContain("absent.js");
  });

  test("does not take process.exit(0) in a test for a pass", async () => {
    const result = await suite(project({ "a.test.js": imports + EXITING }), command);
    const failures = result.tests.filter(({ status }) => status === "failed");
    expect(result.runners).toEqual([runner]);
    expect([...failures, ...result.problems]).not.toEqual([]);
  });
});

test("commands that run no tests expect no report", async () => {
  const command = "vitest --version && vitest list --globals && jest --listTests && mocha --version";
  const result = await suite(project({ "a.test.js": PASSING }), command);
  expect(result).toMatchObject({ exitCode: 0, runners: [], tests: [], problems: [] });
});

test("a runner that stops before its report is a problem, even if the exit code is hidden", async () => {
  const directory = project({ "vitest.config.mjs": "export default {", "jest.config.js": "module.exports = {" });
  const result = await suite(directory, "vitest run; jest; true");
  expect(result.exitCode).toBe(0);
  expect(result.problems).toEqual([
    "The vitest run ended before its report was complete.",
    "The jest run ended before its report was complete.",
  ]);
});

test("configured reporters keep working", async () => {
  const directory = project({
    "a.test.js": PASSING,
    "vitest.config.mjs": `export default { test: { reporters: [["junit", { outputFile: "v.xml" }], "./v.mjs"] } };`,
    "v.mjs": `export default class { onTestRunEnd() { console.log("own vitest reporter"); } }`,
    "jest.config.js": `module.exports = { cacheDirectory: ".cache", reporters: ["./j.js"] };`,
    "j.js": `module.exports = class { onRunComplete() { console.log("own jest reporter"); } };`,
  });
  const result = await suite(directory, "vitest run --globals && jest");
  expect(result).toMatchObject({ exitCode: 0, runners: ["jest", "vitest"], problems: [] });
  expect(result.statuses).toEqual({ "a.test.js > adds": "passed", "a.test.js > adds #2": "passed" });
  expect(result.log).toMatch(/own vitest reporter.*own jest reporter/s);
  expect(result.log).not.toContain("Test Files");
  expect(readFileSync(join(directory, "v.xml"), "utf8")).toContain('name="adds"');
});

test("a runner's own TAP counts once, and another program's counts beside it", async () => {
  const directory = project({
    "v.test.js": `describe("v", () => { ${PASSING} });`,
    "m.js": `describe("m", () => { ${PASSING} });`,
    "n.js": NODE_TEST + PASSING,
  });
  const commands = [
    "vitest run --globals --reporter tap",
    "mocha -R tap m.js",
    "node --test --test-reporter=tap n.js",
    String.raw`printf '1..1\nok 1 - from a script\n'`,
  ];
  const result = await suite(directory, commands.join(" && "));
  expect(result).toMatchObject({ exitCode: 0, runners: ["mocha", "node:test", "tap", "vitest"], problems: [] });
  expect(Object.keys(result.statuses)).toEqual([
    "from a script",
    "m.js > m > adds",
    "n.js > adds",
    "v.test.js > v > adds",
  ]);
});

test("a script that uses node:test needs no --test", async () => {
  const directory = project({ "a.mjs": `import { it } from "node:test"; ${PASSING}`, "b.js": NODE_TEST + EXITING });
  const result = await suite(directory, "node a.mjs && node b.js");
  expect(result).toMatchObject({ exitCode: 0, runners: ["node:test"] });
  expect(result.statuses).toMatchObject({ "a.mjs > adds": "passed", "b.js > never": "failed" });
});

test.skipIf(!process.allowedNodeEnvironmentFlags.has("--test-isolation"))(
  "node:test works without isolation",
  async () => {
    const result = await suite(project({ "a.test.js": NODE_TEST + PASSING }), "node --test --test-isolation=none");
    expect(result).toMatchObject({ exitCode: 0, problems: [], statuses: { "a.test.js > adds": "passed" } });
  },
);

test("Mocha counts its parallel workers once, and a dry run as skipped", async () => {
  const directory = project({ "a.js": PASSING, "b.js": PASSING, "c.js": PASSING });
  const result = await suite(directory, "mocha --parallel --jobs 2 a.js b.js && mocha --dry-run c.js");
  expect(result).toMatchObject({ exitCode: 0, problems: [] });
  expect(result.statuses).toEqual({ "a.js > adds": "passed", "b.js > adds": "passed", "c.js > adds": "skipped" });
});
