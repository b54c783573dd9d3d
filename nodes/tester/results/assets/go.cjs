// Runs `go test` with -json, records the events, and prints the text that the user's own flags would have given.
const { openJournal } = require("./journal.cjs");
const { onLines, standIn } = require("./wrap.cjs");

const HELD_OUTPUT_LIMIT = 1_000_000;

function parseEvent(line) {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Without -v, go shows a test's output only when it fails. */
function textPrinter(verbose) {
  const packages = new Map();
  return (line) => {
    const event = parseEvent(line);
    if (!event?.Action) return process.stdout.write(`${line}\n`);
    const { Action, Package, Test, Output = "" } = event;
    if (verbose) return process.stdout.write(Output);
    if (!packages.has(Package)) packages.set(Package, new Map());
    const held = packages.get(Package);
    if (Test === undefined) {
      // Tests that are still held here never finished: theirs is the output of a panic or a timeout.
      process.stdout.write([...held.values(), Output === "PASS\n" ? "" : Output].join(""));
      held.clear();
    } else if (Action === "output") {
      const earlier = held.get(Test) ?? "";
      if (!Output.startsWith("=== ") && earlier.length < HELD_OUTPUT_LIMIT) held.set(Test, earlier + Output);
    } else if (["pass", "skip", "fail"].includes(Action)) {
      const text = held.get(Test) ?? "";
      if (Action === "fail" || !/--- (PASS|SKIP)/.test(text)) process.stdout.write(text);
      held.delete(Test);
    }
    return undefined;
  };
}

const args = process.argv.slice(2);
const command = args[0] === "-C" ? 2 : Number(args[0].startsWith("-C="));
const ownFlags = args.slice(command, args.includes("-args") ? args.indexOf("-args") : undefined);
const flags = [...(process.env.GOFLAGS ?? "").split(" "), ...ownFlags];
const has = (names) => flags.some((flag) => new RegExp(`^--?(test\\.)?(${names})($|=(?!false))`).test(flag));

if (args[command] !== "test" || has("c|n|h|help|list")) {
  standIn("go", args, "inherit");
} else {
  const journal = openJournal("go");
  const print = has("json") ? (line) => process.stdout.write(`${line}\n`) : textPrinter(has("v|bench"));
  // -C has to stay the first flag.
  const next = args[command + 1] ?? "";
  args.splice(command + (next === "-C" ? 3 : next.startsWith("-C=") ? 2 : 1), 0, "-json");
  const go = standIn("go", args, "pipe", (exitCode) => journal.end(exitCode));
  onLines(go.stdout, (line) => {
    journal.line(line);
    print(line);
  });
}
