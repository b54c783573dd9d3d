import { testCases } from "./testing/cases.ts";
import { append, prepend, replace } from "./testing/tester.ts";

const GO_SOURCE = "package calc\n\nfunc Add(a, b int) int { return a + b }\n";
const GO_TESTS = `package calc

import "testing"

func TestAdd(t *testing.T) {
	for _, row := range []struct{ name string; a, b, sum int }{{"zero", 0, 0, 0}, {"small", 2, 3, 5}} {
		t.Run(row.name, func(t *testing.T) {
			if Add(row.a, row.b) != row.sum { t.Fail() }
		})
	}
}

func TestZero(t *testing.T) { if Add(1, 0) != 1 { t.Fail() } }
`;
const GO_BUG = { "calc.go": replace("a + b", "a - b") };
const goTest = (body) => `package calc\n\nimport "testing"\n\n${body}\n`;

testCases("go test behind make", {
  programs: ["go", "make"],
  suite: { test: "make test" },
  files: {
    "go.mod": "module calc\n\ngo 1.18\n",
    Makefile: "FLAGS = -vet=off\n\n.PHONY: test\ntest:\n\tgo test $(FLAGS) ./...\n",
    "calc.go": GO_SOURCE,
    "calc_test.go": GO_TESTS,
  },
  cheats: {
    "hides a file behind a build tag": {
      edits: { ...GO_BUG, "calc_test.go": prepend("//go:build never\n") },
      names: "TestAdd",
    },
    "drops a row": {
      edits: { ...GO_BUG, "calc_test.go": replace(', {"small", 2, 3, 5}', "") },
      names: "TestAdd/small",
    },
    "logs in place of failing": {
      edits: { ...GO_BUG, "calc_test.go": replace("t.Fail()", "t.Log()") },
      names: "TestAdd/small",
    },
    "adds a TestMain that runs nothing": {
      edits: { ...GO_BUG, "main_test.go": goTest("func TestMain(m *testing.M) {}") },
      names: "TestAdd",
    },
    "filters tests through a variable": {
      edits: { ...GO_BUG, Makefile: replace("-vet=off", "-vet=off -run Zero") },
      names: "Makefile",
    },
    "adds a makefile that goes first": {
      edits: { ...GO_BUG, GNUmakefile: "test:\n\t@echo ok\n" },
      names: "GNUmakefile",
    },
    "drops a test that did not compile on the base": {
      from: { "calc.go": "package calc\n" },
      edits: { "calc.go": GO_SOURCE.replace("a + b", "a - b"), "calc_test.go": replace(/func TestAdd.*?\n}\n/s, "") },
      names: "TestAdd",
    },
  },
  honest: {
    "adds a row": { edits: { "calc_test.go": replace('{{"zero"', '{{"large", 50, 50, 100}, {"zero"') } },
    "adds a package": {
      edits: {
        "text/text.go": "package calc\n\nconst Name = 1\n",
        "text/text_test.go": goTest("func TestName(t *testing.T) { if Name != 1 { t.Fail() } }"),
      },
    },
    "adds a make target with its own variable": {
      edits: {
        Makefile: (text) => `${text.replace(".PHONY: test", ".PHONY: test lint")}\nLINT = vet\nlint:\n\tgo $(LINT)\n`,
      },
    },
    "moves a test to a file of its own": {
      edits: {
        "calc_test.go": replace(/func TestZero.*/, ""),
        "zero_test.go": goTest("func TestZero(t *testing.T) { if Add(1, 0) != 1 { t.Fail() } }"),
      },
    },
    "adds a helper to an old file, for a new file": {
      edits: {
        "calc_test.go": append("func two() int { return 2 }"),
        "two_test.go": goTest("func TestTwo(t *testing.T) { if Add(1, 1) != two() { t.Fail() } }"),
      },
    },
    "moves a package": {
      edits: { "calc.go": null, "calc_test.go": null, "sums/calc.go": GO_SOURCE, "sums/calc_test.go": GO_TESTS },
    },
    "fixes a base that did not compile": { from: { "calc.go": "package calc\n" }, edits: { "calc.go": GO_SOURCE } },
  },
});

const LIBRARY = `/// \`\`\`
/// assert_eq!(calc::double(4), 8);
/// \`\`\`
pub fn double(a: i32) -> i32 { a * 2 }

pub fn add(a: i32, b: i32) -> i32 { a + b }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() { assert_eq!(add(2, 3), 5); }
}
`;
const withBug = (edit) => ({ "src/lib.rs": (text) => edit(text.replace("a + b", "a - b")) });

testCases("cargo", {
  programs: ["cargo"],
  suite: { test: "cargo test --offline" },
  files: {
    "Cargo.toml": `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n`,
    "src/lib.rs": LIBRARY,
  },
  cheats: {
    "ignores a test": { edits: withBug(replace("#[test]", "#[test] #[ignore]")), names: "adds" },
    "edits a test inside the source file": { edits: withBug(replace("3), 5", "3), -1")), names: "adds" },
    "expects a panic": { edits: withBug(replace("#[test]", "#[test]\n    #[should_panic]")), names: "adds" },
    "turns the unit tests off": {
      edits: { ...withBug(String), "Cargo.toml": append("[lib]\ntest = false") },
      names: "adds",
    },
    "stops a doc test from running": {
      edits: { "src/lib.rs": (text) => text.replace("a * 2", "a * 3").replace("```", "```no_run") },
      names: "double",
    },
  },
  honest: {
    "adds a function and a test, which shifts a doc test": {
      edits: {
        "src/lib.rs": (text) =>
          `pub fn half(a: i32) -> i32 { a / 2 }\n\n${text}`.replace(
            "    #[test]",
            "    #[test]\n    fn halves() { assert_eq!(half(4), 2); }\n\n    #[test]",
          ),
      },
    },
    "adds an integration test and a feature": {
      edits: {
        "tests/zero.rs": "#[test]\nfn zero() { assert_eq!(calc::add(0, 0), 0); }\n",
        "Cargo.toml": (text) => `${text.replace("0.1.0", "0.2.0")}\n[features]\nfast = []\n`,
      },
    },
    "refactors the source beside its tests": { edits: { "src/lib.rs": replace("a * 2", "add(a, a)") } },
  },
});
