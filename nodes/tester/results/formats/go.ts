import { z } from "zod";
import { parseJson } from "../lines.ts";
import { type Entry, extend, type Lines, type Report, type Status } from "../report.ts";

const goEvent = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
});

interface RunningPackage {
  output: string;
  failed: boolean;
  /** Whether the last event was the package's closing "ok" or "FAIL" line. */
  summarised?: boolean;
  /** The output of each test that has no result yet. */
  tests: Map<string, string>;
}

const STATUSES = new Map<string, Status>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);

/** Before Go 1.24, a package that does not build gets this line in place of events. */
const PLAIN_BUILD_FAILURE = /^FAIL\t(\S+) \[(?:build|setup) failed\]/;

/** Reads the events of `go test -json`. */
export async function parseGoJson(lines: Lines): Promise<Report> {
  const entries: Entry[] = [];
  const packages = new Map<string, RunningPackage>();
  const builds = new Map<string | undefined, string>();
  let cutOff = false;

  for await (const line of lines) {
    const event = line.startsWith("{") ? parseJson(goEvent, line) : undefined;
    cutOff = !event && line.startsWith("{");
    const unbuilt = PLAIN_BUILD_FAILURE.exec(line)?.[1];
    if (unbuilt) entries.push({ names: [unbuilt], status: "failed", message: line });
    if (!event) continue;

    const { Package: name, ImportPath: build } = event;
    const text = event.Output?.startsWith("=== ") ? undefined : event.Output?.trimEnd();
    if (build && text) builds.set(build, extend(builds.get(build), text));
    if (name === undefined) continue;
    const running = packages.get(name) ?? { output: "", failed: false, tests: new Map<string, string>() };
    packages.set(name, running);
    const status = STATUSES.get(event.Action);

    // When a test ends the process, go credits that test with the package's result, even with a pass.
    const isPackageResult = status && running.summarised;
    running.summarised = [`ok  \t${name}\t`, `FAIL\t${name}\t`].some((summary) => text?.startsWith(summary));
    const test = isPackageResult ? undefined : event.Test;

    if (test !== undefined && status) {
      const message = status === "failed" ? running.tests.get(test) : undefined;
      entries.push({ names: [name, test], status, message });
      running.tests.delete(test);
      running.failed ||= status === "failed";
    } else if (test !== undefined) {
      // A benchmark that succeeds gets no result.
      if (event.Action === "run" && !test.startsWith("Benchmark")) running.tests.set(test, "");
      if (text && running.tests.has(test)) running.tests.set(test, extend(running.tests.get(test), text));
      else if (text) running.output = extend(running.output, text);
    } else if (status) {
      for (const [unfinished, output] of running.tests) {
        entries.push({ names: [name, unfinished], status: "failed", message: `This test did not finish.\n${output}` });
      }
      if (status === "failed" && !running.failed && running.tests.size === 0) {
        entries.push({ names: [name], status, message: (builds.get(event.FailedBuild) ?? "") + running.output });
      }
      packages.delete(name);
    } else if (text) running.output = extend(running.output, text);
  }

  const problems = [...packages.keys()].map((name) => `The go report has no result for package ${name}.`);
  if (cutOff && problems.length === 0) problems.push("The go report is cut off.");
  return { runner: "go", entries, problems };
}
