// Runs `cargo test` and records its text, which is all that stable Rust offers.
const { openJournal } = require("./journal.cjs");
const { onLines, standIn } = require("./wrap.cjs");

const TAKES_VALUE = ["--color", "--config", "-C", "-Z"];
const RUNS_NO_TESTS = ["--no-run", "--list", "--help", "-h"];

const args = process.argv.slice(2);
const command = args.find((arg, index) => !/^[-+]/.test(arg) && !TAKES_VALUE.includes(args[index - 1]));

if (!["test", "t"].includes(command) || args.some((arg) => RUNS_NO_TESTS.includes(arg))) {
  standIn("cargo", args, "inherit");
} else {
  const journal = openJournal("cargo");
  // Quiet output has dots in place of names.
  process.env.CARGO_TERM_QUIET = "false";
  const named = args
    .filter((arg) => arg !== "-q" && arg !== "--quiet")
    .map((arg, index, all) => (all[index - 1] === "--format" && arg === "terse" ? "pretty" : arg))
    .map((arg) => (arg === "--format=terse" ? "--format=pretty" : arg));
  // Targets are named on stderr and their tests on stdout; only one pipe keeps the two in order.
  const cargo = standIn("sh", ["-c", 'exec cargo "$@" 2>&1', "sh", ...named], "pipe", (code) => journal.end(code));
  onLines(cargo.stdout, (line) => journal.line(line));
  cargo.stdout.pipe(process.stdout);
}
