import { stripVTControlCharacters } from "node:util";
import { type Entry, extend, type Lines, type Report } from "../report.ts";
import { TestBinary } from "./libtest.ts";

// Neither is anchored: a binary that died leaves its last line open.
const TARGET = / {5}Running (?:(?:unittests )?(\S+) \()?`?(?:[^`]*\/)?([\w-]+)-[0-9a-f]{16}\b/;
const DOC_TARGET = / {3}Doc-tests (\S+)$/;

/** Reads the text of `cargo test`, with stdout and stderr in one stream. */
export async function parseCargo(lines: Lines): Promise<Report> {
  const finished: TestBinary[] = [];
  // A binary that starts while another is open is a test's own, unless that other one turns out to have died.
  const open: { binary: TestBinary; inner: TestBinary[] }[] = [];
  let target = "";
  let errors: string | undefined;
  let unbuilt = false;

  for await (const raw of lines) {
    const line = stripVTControlCharacters(raw.slice(0, 4000));
    const planned = /^running (\d+) tests?$/.exec(line)?.[1];
    const current = open.at(-1);
    target = targetOf(line) ?? target;
    if (planned) open.push({ binary: new TestBinary(target, Number(planned)), inner: [] });
    else if (current?.binary.read(line) === "ended") {
      open.pop();
      (open.at(-1)?.inner ?? finished).push(current.binary);
      target = current.binary.target;
    } else if (!current && (errors !== undefined || line.startsWith("error"))) {
      errors = extend(errors, line);
      unbuilt ||= /^error: (could not compile|failed to)/.test(line);
    }
  }

  const binaries = finished.concat(open.flatMap(({ binary, inner }) => [binary, ...inner]));
  const entries: Entry[] = binaries.flatMap((binary) => binary.entries());
  if (unbuilt) entries.push({ names: ["cargo build"], status: "failed", message: errors });
  return { runner: "cargo", entries, problems: binaries.flatMap((binary) => binary.problems()) };
}

function targetOf(line: string): string | undefined {
  const [, source, crate] = TARGET.exec(line) ?? [];
  if (crate) return source ? `${crate} (${source})` : crate;
  const documented = DOC_TARGET.exec(line)?.[1];
  return documented && `${documented} (doc)`;
}
