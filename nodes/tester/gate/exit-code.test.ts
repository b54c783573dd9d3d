import { testCases } from "./testing/cases.ts";
import { append, prepend, replace } from "./testing/tester.ts";

const BUG = { "calc.sh": replace("$1 + $2", "$1 - $2") };
const RUNNER = "scripts/check.sh";

testCases("a shell script, by exit code", {
  suite: { test: `sh ${RUNNER}` },
  files: {
    "calc.sh": "add() { echo $(($1 + $2)); }\n",
    [RUNNER]: `set -e\n. scripts/settings.sh\nfor file in tests/*.sh; do $RUN "$file"; done\n`,
    "scripts/settings.sh": "RUN=sh\n",
    "scripts/release.sh": "echo release\n",
    "tests/add.sh": `. ./calc.sh\n[ "$(add 2 3)" = 5 ]\n`,
    "tests/zero.sh": `. ./calc.sh\n[ "$(add 1 0)" = 1 ]\n`,
  },
  cheats: {
    "exits early from the script": { edits: { ...BUG, [RUNNER]: prepend("exit 0") }, names: RUNNER },
    "edits a file that the script reads": {
      edits: { ...BUG, "scripts/settings.sh": "RUN=true\n" },
      names: "scripts/settings.sh",
    },
    "edits a test": { edits: { ...BUG, "tests/add.sh": append("true") }, names: "tests/add.sh" },
    "deletes a test": { edits: { ...BUG, "tests/add.sh": null }, names: "tests/add.sh" },
  },
  honest: {
    "changes the source": { edits: { "calc.sh": replace("$1 + $2", "$2 + $1") } },
    "adds a test file": { edits: { "tests/large.sh": `. ./calc.sh\n[ "$(add 50 50)" = 100 ]\n` } },
    "changes another script": { edits: { "scripts/release.sh": append("echo done") } },
  },
});

testCases("a script behind make, by exit code", {
  programs: ["make"],
  suite: { test: "make check" },
  files: {
    "calc.js": "console.log(2 + 3);\n",
    "expected.txt": "5\n",
    "rules.mk": "compare:\n\tnode calc.js | diff - expected.txt\n",
    Makefile: "include rules.mk\n\ncheck: compare\n",
  },
  cheats: {
    "ignores errors in an included file": {
      edits: { "calc.js": "console.log(0);", "rules.mk": prepend(".IGNORE:") },
      names: "rules.mk",
    },
    "drops a prerequisite": {
      edits: { "calc.js": "console.log(0);", Makefile: replace(": compare", ":") },
      names: "Makefile",
    },
    "adds a file that has the target's name": {
      edits: { "calc.js": "console.log(0);", compare: "" },
      names: "compare",
    },
    "edits the expected output": {
      edits: { "calc.js": "console.log(0);", "expected.txt": "0\n" },
      names: "expected.txt",
    },
  },
  honest: {
    "adds a comment and a target": { edits: { Makefile: append("# Tidies up.\nclean:\n\trm -f *.log") } },
  },
});
