import { type FinalResults, Parser, type Result } from "tap-parser";
import { type Entry, extend, MESSAGE_LIMIT, type Report } from "../report.ts";

const STRUCTURE = /^(?: {4})*(?:(?:not )?ok(?: |$)|1\.\.\d|# Subtest\b|Bail out!|\}$|TAP version \d)/;
const FAILURE = /^ *not ok(?: |$)/;
const UNDASHED_POINT = /^((?:not )?ok \d+) (?!- )/;

/**
 * One TAP document. tap-parser keeps all that it is given, so it gets only the structure; the text after a failure,
 * whether YAML or comments, is collected here.
 */
export class TapDocument {
  readonly #parser = new Parser();
  readonly #entries: Entry[] = [];
  readonly #problems: string[] = [];
  /** The text that follows each failure that the parser has not yet given back. */
  readonly #details: { text: string }[] = [];
  #detail: { text: string } | undefined;
  #yamlEnd: string | undefined;
  #afterPoint = false;
  #heading: string | undefined;
  #versioned = false;

  constructor() {
    this.#follow(this.#parser, this.#entries);
  }

  write(line: string): void {
    if (this.#afterPoint && /^ +---$/.test(line)) this.#yamlEnd = line.replace("---", "...");
    else if (line === this.#yamlEnd || /^\S/.test(line)) this.#yamlEnd = undefined;
    const structural = this.#yamlEnd === undefined && STRUCTURE.test(line);
    this.#afterPoint = structural;
    if (!structural) {
      if (this.#detail) this.#detail.text = extend(this.#detail.text, line);
      if (line.startsWith("# ")) this.#heading = line.slice(2, 200);
      return;
    }
    this.#versioned ||= line.startsWith("TAP version");
    this.#parser.write(`${this.#withHeading(line.slice(0, MESSAGE_LIMIT))}\n`);
    this.#detail = FAILURE.test(line) ? { text: "" } : undefined;
    if (this.#detail) this.#details.push(this.#detail);
  }

  end(): Report {
    this.#parser.end();
    return { runner: "tap", entries: this.#entries, problems: [...new Set(this.#problems)] };
  }

  /** tape names a test in a comment, and then lists assertions, most of them called "should be equal". */
  #withHeading(line: string): string {
    const heading = this.#versioned ? this.#heading?.replaceAll("#", "\\#") : undefined;
    return heading ? line.replace(UNDASHED_POINT, (_, point: string) => `${point} ${heading} > `) : line;
  }

  #follow(parser: Parser, entries: Entry[]): void {
    let subtests: Entry[] = [];
    const adopt = (name: string): void => {
      for (const subtest of subtests) entries.push({ ...subtest, names: [name, ...subtest.names] });
      subtests = [];
    };
    parser.on("child", (child: Parser) => this.#follow(child, subtests));
    parser.on("assert", (result: Result) => {
      const name = result.name.replace(/ in \d+(ms|sec)$/, "");
      const status = result.skip || result.todo ? "skipped" : result.ok ? "passed" : "failed";
      const message = result.ok ? undefined : this.#details.pop()?.text;
      // A group needs an entry of its own only where its tests do not explain its result.
      if (!subtests.some((subtest) => subtest.status === status)) entries.push({ names: [name], status, message });
      adopt(name);
    });
    parser.on("complete", (results: FinalResults) => {
      adopt("(unfinished)");
      const problem = problemOf(parser, results);
      if (problem) this.#problems.push(problem);
    });
  }
}

function problemOf(parser: Parser, { bailout, count, failures }: FinalResults): string | undefined {
  if (bailout) return `The TAP output bailed out${bailout === true ? "" : `: ${bailout}`}.`;
  if (parser.planStart === -1 || (parser.syntheticPlan && !parser.parent)) return "The TAP output ends without a plan.";
  if (parser.planEnd !== count) return `The TAP output planned ${parser.planEnd} tests but has ${count}.`;
  const error = failures.find(({ tapError }) => tapError)?.tapError;
  return error ? `The TAP output is not valid: ${error}.` : undefined;
}
