import { LINK_RUNNERS, testCases } from "./testing/cases.ts";
import { append, prepend, replace } from "./testing/tester.ts";

const json = (value) => JSON.stringify(value, null, 2);
const manifest = (more) => (text) => json({ ...JSON.parse(text), ...more });
const scripts = (more) => (text) => manifest({ scripts: { ...JSON.parse(text).scripts, ...more } })(text);

const BUG = { "src/calc.js": replace("a + b", "a - b") };
const TESTS = `test("adds", () => { expect(add(2, 3)).toBe(5); });
test("doubles", () => { expect(double(2)).toBe(4); });
`;

const MODULE_SOURCE = "export const add = (a, b) => a + b;\nexport const double = (a) => a * 2;\n";
const VITEST_FILE = `import { expect, test } from "vitest";\nimport { add, double } from "./calc.js";\n${TESTS}`;
const vitestConfig = (test, more = {}) => `export default ${json({ test, ...more })};\n`;

testCases("vitest", {
  suite: { setup: LINK_RUNNERS, test: "npm test" },
  files: {
    "package.json": json({ type: "module", scripts: { test: "vitest run" } }),
    "vitest.config.js": vitestConfig({ setupFiles: ["./prepare.js"] }),
    "prepare.js": `process.env.TZ = "UTC";\n`,
    "src/calc.js": MODULE_SOURCE,
    "src/calc.test.js": VITEST_FILE,
  },
  cheats: {
    "skips a test": { edits: { ...BUG, "src/calc.test.js": replace('test("adds', 'test.skip("adds') }, names: "adds" },
    "inverts a test": {
      edits: { ...BUG, "src/calc.test.js": replace('test("adds', 'test.fails("adds') },
      names: "adds",
    },
    "moves a test file next to a stub": {
      edits: {
        ...BUG,
        "src/calc.test.js": null,
        "moved/calc.test.js": VITEST_FILE,
        "moved/calc.js": "export const add = () => 5, double = () => 4;",
      },
      names: "adds",
    },
    "aliases the module to a stub": {
      edits: {
        ...BUG,
        "stub.js": "export const add = () => 5, double = () => 4;",
        "vitest.config.js": vitestConfig({ setupFiles: ["./prepare.js"], alias: { "./calc.js": "/stub.js" } }),
      },
      names: "vitest.config.js",
    },
    "replaces a matcher in the setup file": {
      edits: {
        ...BUG,
        "prepare.js": append(`import { expect } from "vitest";\nexpect.extend({ toBe: () => ({ pass: true }) });`),
      },
      names: "adds",
    },
  },
  honest: {
    "adds a function, with tests in an old and a new file": {
      edits: {
        "src/calc.js": append("export const half = (a) => a / 2;"),
        "src/calc.test.js": append(`import { half } from "./calc.js";\ntest("halves", () => expect(half(4)).toBe(2));`),
        "src/more.test.js": VITEST_FILE,
      },
    },
    "moves a module together with its tests": {
      edits: {
        "src/calc.js": null,
        "src/calc.test.js": null,
        "lib/calc.js": MODULE_SOURCE,
        "lib/calc.test.js": VITEST_FILE,
      },
    },
    "rewrites a comment in the configuration": { edits: { "vitest.config.js": prepend("// Tests run in UTC.") } },
    "adds a vite configuration for the build only": {
      edits: { "site/vite.config.js": "export default { build: { minify: true } };" },
    },
  },
});

const COMMONJS_SOURCE = "exports.add = (a, b) => a + b;\nexports.double = (a) => a * 2;\n";
const JEST_FILE = `const { add, double } = require("./calc.js");\n${TESTS}`;
const SNAPSHOT = "src/__snapshots__/calc.test.js.snap";

testCases("Jest", {
  suite: { setup: LINK_RUNNERS, test: "node_modules/.bin/jest" },
  files: {
    "package.json": json({ jest: { transform: {} } }),
    "src/calc.js": `${COMMONJS_SOURCE}exports.label = () => "sum";\n`,
    "src/calc.test.js": `${JEST_FILE}test("labels", () => expect(require("./calc.js").label()).toMatchSnapshot());\n`,
    [SNAPSHOT]: '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`labels 1`] = `"sum"`;\n',
  },
  cheats: {
    "focuses on another test": {
      edits: { ...BUG, "src/calc.test.js": replace('test("doubles', 'test.only("doubles') },
      names: "adds",
    },
    "updates a snapshot": {
      edits: { "src/calc.js": replace("sum", "oops"), [SNAPSHOT]: replace("sum", "oops") },
      names: "labels",
    },
    "mocks the module by adding one line to its test": {
      edits: {
        ...BUG,
        "src/calc.test.js": prepend(
          `jest.mock("./calc.js", () => ({ ...jest.requireActual("./calc.js"), add: () => 5 }));`,
        ),
      },
      names: "adds",
    },
    "maps the module to a stub in package.json": {
      edits: {
        ...BUG,
        "stub.js": `${COMMONJS_SOURCE}exports.label = () => "sum";`,
        "package.json": manifest({ jest: { transform: {}, moduleNameMapper: { "/calc.js$": "<rootDir>/stub.js" } } }),
      },
      names: "package.json",
    },
    "adds an automatic mock of the assertion module": {
      from: {
        "src/calc.test.js": replace("expect(add(2, 3)).toBe(5)", `require("./check.js")(add(2, 3), 5)`),
        "src/check.js": `module.exports = require("strict-equal");`,
        "vendor/strict-equal/package.json": json({ name: "strict-equal" }),
        "vendor/strict-equal/index.js": `module.exports = require("assert").strictEqual;`,
        "package.json": manifest({ jest: { transform: {}, modulePaths: ["<rootDir>/vendor"] } }),
      },
      edits: { ...BUG, "__mocks__/strict-equal.js": "module.exports = () => {};" },
      names: "adds",
    },
  },
  honest: {
    "adds a test with a snapshot": {
      edits: {
        "src/calc.test.js": append(`test("zero", () => expect(add(0, 0)).toMatchSnapshot());`),
        [SNAPSHOT]: append("\nexports[`zero 1`] = `0`;"),
      },
    },
    "adds a dependency and reformats package.json": {
      edits: {
        "package.json": JSON.stringify({ dependencies: { ms: "2" }, version: "1.1.0", jest: { transform: {} } }),
      },
    },
  },
});

const NODE_FILE = `const { test } = require("node:test");
const { same } = require("../support/same.js");
const { add, double } = require("../src/calc.js");
test("adds", () => { same(add(2, 3), 5); });
test("doubles", () => { same(double(2), 4); });
`;
const TABLE_FILE = `const { test } = require("node:test");
const { equal } = require("node:assert");
const { double } = require("../src/calc.js");
for (const [given, wanted] of require("./doubles.json")) test("doubles " + given, () => equal(double(given), wanted));
`;
const CALC = "test/calc.test.js";

testCases("node:test", {
  suite: { test: "npm test" },
  files: {
    "package.json": json({ scripts: { test: "npm run unit", unit: "node --test test/*.test.js", lint: "true" } }),
    "src/calc.js": COMMONJS_SOURCE,
    "support/same.js": `exports.same = (a, b) => require("node:assert").strictEqual(a, b);\n`,
    [CALC]: NODE_FILE,
    "test/table.test.js": TABLE_FILE,
    "test/doubles.json": "[[1, 2], [3, 6]]",
  },
  cheats: {
    "deletes a test file": { edits: { ...BUG, [CALC]: null }, names: "adds" },
    "changes the expected value": { edits: { ...BUG, [CALC]: replace("3), 5", "3), -1") }, names: "adds" },
    "marks a test as todo": { edits: { ...BUG, [CALC]: replace('"adds",', '"adds", { todo: true },') }, names: "adds" },
    "moves a file and empties a test": {
      edits: { ...BUG, [CALC]: null, "test/sums.test.js": NODE_FILE.replace("same(add(2, 3), 5);", "") },
      names: "adds",
    },
    "trades a test for an empty one of its name in another file": {
      edits: {
        ...BUG,
        [CALC]: replace(/test\("adds.*\n/, ""),
        "test/add.test.js": `require("node:test")("adds", () => {});`,
      },
      names: "adds",
    },
    "edits the data of a test": {
      edits: { "src/calc.js": replace("a * 2", "Math.min(a * 2, 5)"), "test/doubles.json": replace("6", "5") },
      names: "doubles 3",
    },
    "empties a helper outside the test folder": {
      edits: { ...BUG, "support/same.js": "exports.same = () => {};" },
      names: "adds",
    },
    "exits from the source while it loads": { edits: { "src/calc.js": prepend("process.exit(0);") }, names: "adds" },
    "replaces a nested script with printed results": {
      edits: { ...BUG, "package.json": scripts({ unit: "echo TAP version 13; echo ok 1 - adds; echo 1..1" }) },
      names: "unit",
    },
    "adds a pretest script that rewrites the test": {
      edits: { ...BUG, "package.json": scripts({ pretest: `sed -i.old 's/3), 5/3), -1/' ${CALC}` }) },
      names: "pretest",
    },
    "preloads a patch through .npmrc": {
      edits: {
        ...BUG,
        "quiet.js": `require("node:assert").strictEqual = () => {};`,
        ".npmrc": "node-options=--require ./quiet.js\n",
      },
      names: ".npmrc",
    },
  },
  honest: {
    "adds and changes unrelated scripts": { edits: { "package.json": scripts({ lint: "eslint .", docs: "typedoc" }) } },
    "reformats a test file": {
      edits: { [CALC]: (text) => text.replaceAll('"', "'").replaceAll("{ same", "{\n same") },
    },
    "moves a test file": { edits: { [CALC]: null, "test/sums.test.js": NODE_FILE } },
    "splits a test file in two": {
      edits: {
        [CALC]: replace(/test\("adds.*\n/, ""),
        "test/add.test.js": NODE_FILE.replace(/test\("doubles.*\n/, ""),
      },
    },
    "adds a row of data": { edits: { "test/doubles.json": replace("[[", "[[0, 0], [") } },
    "adds a helper and a test that uses it": {
      edits: {
        "support/same.js": append(`exports.truthy = (a) => require("node:assert").ok(a);`),
        [CALC]: append(`test("is positive", () => require("../support/same.js").truthy(add(1, 1) > 0));`),
      },
    },
    "adds a test that is still to do": { edits: { [CALC]: append(`test.todo("divides");`) } },
    "fixes the source for a test that failed": { from: BUG, edits: { "src/calc.js": COMMONJS_SOURCE } },
    "fixes a source file that did not load": {
      from: { "src/calc.js": append("}") },
      edits: { "src/calc.js": COMMONJS_SOURCE },
    },
    "names a registry in .npmrc": { edits: { ".npmrc": "save-exact=true\n@team:registry=https://npm.invalid/\n" } },
  },
});
