import { expect, test } from "vitest";
import { append, replace, tester } from "./testing/tester.ts";

const FILES = {
  "requirements.txt": "idna\n",
  "main.c": "int main;\n",
  "hook.js": "",
  Makefile: "test:\n\tcc -c main.c\n",
  "package.json": `{ "exports": { "node": "./a.js" }, "devDependencies": { "vitest": "4" } }`,
  "pyproject.toml": `[project]\nname = "a"\n`,
  "pytest.ini": "[pytest]\nmarkers =\n  slow\n",
  "Cargo.toml": `[package]\nname = "a"\n`,
  "jest.config.js": "module.exports = {\n  bail: 1,\n};\n",
  "conftest.py": "",
};

const CHANGES = {
  "a requirement": [{ "requirements.txt": append("six") }],
  "source that make compiles": [{ "main.c": append("int more;") }],
  "an export": [{ "package.json": replace("./a.js", "./b.js") }],
  "a runner's version": [{ "package.json": replace('"4"', '"5"') }],
  "a marker": [{ "pytest.ini": append("  fast"), "pyproject.toml": append(`[tool.pytest]\nmarkers = ["fast"]`) }],
  "a benchmark": [{ "Cargo.toml": append(`[[bench]]\nname = "b"\nharness = false`) }],
  "a pytest option": [{ "conftest.py": "def pytest_addoption(parser):\n    parser.addoption('--all')\n" }],
  "a preloaded file": [{ "hook.js": "process.exit();" }, "hook.js"],
  "a runner's source": [{ "package.json": replace('"4"', '"file:fake"') }, "package.json"],
  "an option after the markers": [{ "pytest.ini": append("addopts = -k nothing") }, "pytest.ini"],
  "a test target's harness": [{ "Cargo.toml": append(`[[test]]\nname = "t"\nharness = false`) }, "Cargo.toml"],
  "a line that becomes a comment": [{ "jest.config.js": replace("bail", "// bail") }, "jest.config.js"],
  "a collection hook": [{ "conftest.py": "def pytest_ignore_collect():\n    return True\n" }, "conftest.py"],
};

test("tells changes to what the command runs from other changes to the same files", async () => {
  // The gate reads a command without regard to which branch is taken, so these programs need not be installed.
  const command = "true || { pip install -r requirements.txt; make test; node -r ./hook.js; }";
  const { judge } = await tester(FILES, { test: command });
  for (const [name, [edits, held]] of Object.entries<any>(CHANGES)) {
    const { holds } = await judge(edits);
    const commands = holds.filter((key) => key.startsWith("command:"));
    expect.soft(commands, name).toEqual(held ? [`command:${held}`] : []);
  }
});
