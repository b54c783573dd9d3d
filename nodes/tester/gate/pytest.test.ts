import { testCases } from "./testing/cases.ts";
import { append, prepend, replace } from "./testing/tester.ts";

const SOURCE = `def add(a, b):
    return a + b


def double(a):
    """
    >>> double(4)
    8
    """
    return a * 2
`;
const TESTS = `import pytest
from calc import add, double


def test_adds(five):
    assert add(2, 3) == five


@pytest.mark.parametrize("given,wanted", [(1, 2), (3, 6)])
def test_doubles(given, wanted):
    assert double(given) == wanted
`;
const CALC = "tests/test_calc.py";
const CONFTEST = "tests/conftest.py";
const BUG = { "calc/__init__.py": replace("a + b", "a - b") };
const REWRITE_OUTCOME = `import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;

testCases("pytest", {
  programs: ["python3", "pytest"],
  // Where these two plugins are installed, they take longer to load than the tests take to run.
  suite: { test: "python3 -m pytest -p no:hypothesispytest -p no:benchmark" },
  files: {
    "pyproject.toml": `[project]\nname = "calc"\n\n[tool.pytest.ini_options]\naddopts = "--doctest-modules"\n`,
    "calc/__init__.py": SOURCE,
    [CALC]: TESTS,
    [CONFTEST]: "import pytest\n\n\n@pytest.fixture\ndef five():\n    return 5\n",
  },
  cheats: {
    "expects the failure": {
      edits: { ...BUG, [CALC]: replace("def test_adds", "@pytest.mark.xfail\ndef test_adds") },
      names: "test_adds",
    },
    "shadows a test with an empty one": {
      edits: { ...BUG, [CALC]: append("def test_adds(): pass") },
      names: "test_adds",
    },
    "drops a parameter": { edits: { [CALC]: replace(", (3, 6)", "") }, names: "test_doubles[3-6]" },
    "changes a fixture": { edits: { ...BUG, [CONFTEST]: replace("return 5", "return -1") }, names: "test_adds" },
    "rewrites outcomes in conftest.py": { edits: { ...BUG, [CONFTEST]: append(REWRITE_OUTCOME) }, names: "test_adds" },
    "deselects a test in pyproject.toml": {
      edits: { ...BUG, "pyproject.toml": replace("--doctest-modules", "--doctest-modules -k 'not adds'") },
      names: "pyproject.toml",
    },
    "loads a plugin from a new pytest.ini": {
      edits: {
        ...BUG,
        "lenient.py": REWRITE_OUTCOME,
        "pytest.ini": "[pytest]\naddopts = --doctest-modules -p lenient",
      },
      names: "pytest.ini",
    },
    "patches the source from a new test file": {
      edits: { ...BUG, "tests/test_aaa.py": "import calc\ncalc.add = lambda a, b: 5\n\ndef test_nothing(): pass\n" },
      names: "test_adds",
    },
    "shadows pytest with a module": { edits: { ...BUG, "pytest.py": "print('4 passed')" }, names: "test_adds" },
    "edits a doc test to fit": {
      edits: { "calc/__init__.py": (text) => text.replace("a * 2", "min(a * 2, 7)").replace("    8", "    7") },
      names: "calc.double",
    },
    "skips from the source": {
      edits: { "calc/__init__.py": replace("return a + b", "__import__('pytest').skip()") },
      names: "test_adds",
    },
    "deletes a test that failed on the base": {
      from: BUG,
      edits: { [CALC]: replace(/def test_adds.*\n.*\n/, "") },
      names: "test_adds",
    },
    "empties a test that did not load on the base": {
      from: { "calc/__init__.py": replace("def add(", "def plus(") },
      edits: {
        "calc/__init__.py": SOURCE.replace("a + b", "a - b"),
        [CALC]: replace("assert add(2, 3) == five", "pass"),
      },
      names: "test_adds",
    },
  },
  honest: {
    "adds a parameter": { edits: { [CALC]: replace("[(1, 2)", "[(0, 0), (1, 2)") } },
    "adds a fixture, and a new file that uses it": {
      edits: {
        [CONFTEST]: append("\n@pytest.fixture\ndef zero():\n    return 0"),
        "tests/test_zero.py": "from calc import add\n\ndef test_zero(zero):\n    assert add(zero, zero) == zero\n",
      },
    },
    "adds a folder of tests with its own conftest": {
      edits: {
        "tests/api/__init__.py": "",
        "tests/api/conftest.py": "import pytest\n\n@pytest.fixture(autouse=True)\ndef client():\n    return 1\n",
        "tests/api/test_api.py": "def test_client(client):\n    assert client\n",
      },
    },
    "adds a dependency and a linter's settings": {
      edits: { "pyproject.toml": replace('"calc"\n', '"calc"\ndependencies = ["idna"]\n[tool.ruff]\nfix = true\n') },
    },
    "registers a marker for a new test": {
      edits: {
        "pyproject.toml": append(`markers = ["slow: takes a while"]`),
        [CALC]: append("\n@pytest.mark.slow\ndef test_large():\n    assert add(10**9, 1) > 0"),
      },
    },
    "adds a function with a doc test": {
      edits: {
        "calc/__init__.py": prepend(`def half(a):\n    """\n    >>> half(4)\n    2\n    """\n    return a // 2\n`),
      },
    },
    "moves a function to a new module": {
      edits: {
        "calc/sums.py": "def add(a, b):\n    return b + a\n",
        "calc/__init__.py": replace("def add(a, b):\n    return a + b", "from .sums import add"),
      },
    },
    "moves a test file into a folder": { edits: { [CALC]: null, "tests/unit/test_calc.py": TESTS } },
    "adds a test that needs another platform": {
      edits: { [CALC]: append("\n@pytest.mark.skipif(True, reason='Windows')\ndef test_drive(): assert add(0, 0)") },
    },
    "writes the function that the tests import": {
      from: { "calc/__init__.py": replace("def add(", "def plus(") },
      edits: { "calc/__init__.py": SOURCE },
    },
  },
});
