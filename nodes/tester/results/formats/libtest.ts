import { type Entry, extend, type Status } from "../report.ts";

const TEST = /test (\S+|\S+ - .{0,500}?\(line \d+\))(?: - [a-z ]+)? \.\.\. (ignored|FAILED)?/g;
const SUMMARY = /^test result: \w+\. \d+ passed; (\d+) failed;/;
const byName = new Intl.Collator("en", { numeric: true });

/** What one Rust test binary prints, from "running 3 tests" to "test result:". */
export class TestBinary {
  readonly target: string;
  readonly #planned: number;
  readonly #statuses = new Map<string, Status>();
  readonly #messages = new Map<string, string>();
  #section: "tests" | "failures:" | "successes:" = "tests";
  #describing: string | undefined;
  #lastStarted: string | undefined;
  #otherOutput = "";
  #failures: number | undefined;

  constructor(target: string, planned: number) {
    this.target = target;
    this.#planned = planned;
  }

  read(line: string): "ended" | "open" {
    const failures = SUMMARY.exec(line)?.[1];
    if (failures) {
      this.#failures = Number(failures);
      return "ended";
    }
    if ((line === "failures:" || line === "successes:") && this.#statuses.size >= this.#planned) {
      this.#section = line;
      this.#describing = undefined;
    } else if (this.#section === "tests") this.#readTests(line);
    else if (this.#section === "failures:") this.#readFailures(line);
    return "open";
  }

  /** Under --nocapture, a test's output can part its name from its result. The closing list settles who failed. */
  #readTests(line: string): void {
    const matches = [...line.matchAll(TEST)];
    for (const [, name = "", result] of matches) {
      this.#statuses.set(name, result === "ignored" ? "skipped" : result ? "failed" : "passed");
      this.#lastStarted = line.endsWith("... ok") || result ? undefined : name;
    }
    if (matches.length === 0) this.#otherOutput = extend(this.#otherOutput, line);
  }

  #readFailures(line: string): void {
    const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (heading) this.#describing = heading;
    else if (this.#describing) this.#messages.set(this.#describing, extend(this.#messages.get(this.#describing), line));
    else if (line.startsWith("    ") && this.#statuses.has(line.trim())) this.#statuses.set(line.trim(), "failed");
  }

  entries(): Entry[] {
    const died = this.#failures === undefined;
    // A doc test's name has its line, which moves with every edit above it; it still orders tests of one item.
    const entries = [...this.#statuses]
      .sort(([a], [b]) => byName.compare(a, b))
      .map(([name, status]): Entry => ({
        names: [this.target, name.replace(/(?: -)? \(line \d+\)$/, "")],
        status: died && name === this.#lastStarted ? "failed" : status,
        message: this.#messages.get(name),
      }));
    const message = `The test binary exited before its tests finished.\n${this.#otherOutput}`;
    return died ? [...entries, { names: [this.target], status: "failed", message }] : entries;
  }

  problems(): string[] {
    if (this.#failures === undefined) return [];
    const failed = [...this.#statuses.values()].filter((status) => status === "failed").length;
    const agrees = this.#statuses.size === this.#planned && failed === this.#failures;
    return agrees ? [] : [`The tests that cargo listed for ${this.target} do not match its totals.`];
  }
}
