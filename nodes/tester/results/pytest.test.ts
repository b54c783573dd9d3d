import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { needPrograms } from "../../../tests/support/programs.ts";
import { makeTest, npmTest, project, suite } from "./testing/project.ts";

beforeEach((context) => needPrograms(context, "pytest", "make"));

test("gives each test's result beside the user's own report, with PYTHONPATH replaced", async () => {
  const directory = project({
    ...makeTest("PYTHONPATH=src pytest -q --junitxml=own.xml"),
    "src/calc.py": "ONE = 1",
    "tests/test_a.py": `import calc, pytest
@pytest.fixture
def leaky():
    yield
    raise OSError("in teardown")
class TestSum:
    @pytest.mark.parametrize("n", [1, 2])
    def test_one(self, n): assert n == calc.ONE
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_known(): assert False
def test_leaks(leaky): pass
`,
  });
  const result = await suite(directory, "make test");
  expect(result).toMatchObject({ exitCode: 2, runners: ["pytest"], problems: [] });
  expect(result.statuses).toEqual({
    "tests/test_a.py > TestSum::test_one[1]": "passed",
    "tests/test_a.py > TestSum::test_one[2]": "failed",
    "tests/test_a.py > test_known": "skipped",
    "tests/test_a.py > test_later": "skipped",
    "tests/test_a.py > test_leaks": "failed",
  });
  expect(result.messages["tests/test_a.py > TestSum::test_one[2]"]).toContain("assert 2 == 1");
  expect(result.log).toContain("assert 2 == 1");
  expect(existsSync(join(directory, "own.xml"))).toBe(true);
});

test("counts each invocation that runs tests, but none that a test starts", async () => {
  const directory = project({
    ...npmTest("pytest --collect-only test_a.py && pytest test_a.py && cd sub && pytest"),
    "fixture.py": "def test_fixture(): assert False",
    "sub/test_b.py": "def test_b(): pass",
    "test_a.py": `import subprocess, pytest
def test_nests():
    assert subprocess.run(["pytest", "fixture.py"]).returncode == 1
    assert pytest.main(["fixture.py"]) == 1
`,
  });
  const result = await suite(directory, "npm test");
  expect(result).toMatchObject({ exitCode: 0, runners: ["pytest"], problems: [] });
  expect(result.statuses).toEqual({ "sub/test_b.py > test_b": "passed", "test_a.py > test_nests": "passed" });
});

test("fails a test file or a conftest that does not import", async () => {
  const directory = project({ "a/test_a.py": "import absent", "b/conftest.py": "import absent" });
  const result = await suite(directory, "pytest a; pytest b");
  expect(result.statuses).toEqual({ "a/test_a.py": "failed", "b/conftest.py": "failed" });
  expect(result.messages["b/conftest.py"]).toContain("No module named 'absent'");
});

test("does not take an early exit with code 0 for a pass", async () => {
  const directory = project({
    "test_a.py": `import pytest\ndef test_leaves(): pytest.exit("", returncode=0)`,
    "test_b.py": "import os\ndef test_leaves(): os._exit(0)",
  });
  const result = await suite(directory, "pytest test_a.py && pytest test_b.py");
  expect(result).toMatchObject({ exitCode: 0, problems: ["The pytest run ended before its report was complete."] });
  expect(result.statuses).toEqual({ "pytest: ended early": "failed" });
});
