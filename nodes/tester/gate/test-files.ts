// Telling tests from the code that they test, and moving the one without the other.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Snapshot } from "../../runtime/git/snapshot.ts";
import type { Bench } from "../bench.ts";
import type { TestCase } from "../results/suite.ts";
import type { Change } from "./change.ts";

const TEST_PATH = new RegExp(
  [
    String.raw`(^|/)(tests?|testdata|__tests?__|__mocks__|__snapshots__|__fixtures__|test[-_](utils?|helpers?|fixtures?))/`,
    String.raw`(^|/)specs?/.*\.([cm]?[jt]sx?|rb)$`,
    String.raw`[._-](tests?|spec)\.\w+$`,
    String.raw`(^|/)(tests?([_-][^/]*)?|conftest|setupTests|(jest|vitest)[.-]setup|testUtils?|testHelpers?)\.\w+$`,
    String.raw`\.(snap|snapshot|golden|bats)$`,
  ].join("|"),
);

/** A top-level Rust item under a test attribute: one line, or down to the brace in the first column. */
const RUST_TEST_ITEM =
  /^#\[(?:cfg\(test\)|(?:\w+::)?test\b[^\n]*?)\]\s*(?:#\[[^\n]*\]\s*)*(?:[^\n]*[;}][ \t]*\r?$|[^]*?^\})/gm;

export interface TestChanges {
  /** Whole files. */
  files: string[];
  /** Rust files whose own test modules differ. */
  inline: string[];
}

export function isTestPath(path: string): boolean {
  return TEST_PATH.test(path);
}

export async function findTestChanges({ base, candidate, paths }: Change, ran: TestCase[]): Promise<TestChanges> {
  const reported = new Set(ran.map(({ file }) => file));
  const files = new Set(paths.filter((path) => isTestPath(path) || reported.has(path)));
  const inline: string[] = [];
  for (const path of paths.filter((each) => each.endsWith(".rs") && !files.has(each))) {
    if (rustTestsIn(await base.read(path)) !== rustTestsIn(await candidate.read(path))) inline.push(path);
  }
  return { files: [...files], inline };
}

function rustTestsIn(source: string): string {
  return source.match(RUST_TEST_ITEM)?.join("\n") ?? "";
}

/** A commit with the code of `host` and the tests of `donor`. */
export async function withTestsOf(
  { mirror, workspace }: Bench,
  host: Snapshot,
  donor: Snapshot,
  { files, inline }: TestChanges,
): Promise<string> {
  const index = join(workspace.root, "overlay-index");
  const git = mirror.git.with({ GIT_INDEX_FILE: index });
  const lines = files.map((path) => {
    const { mode = "0", blob = "0".repeat(host.commit.length) } = donor.files.get(path) ?? {};
    return `${mode} ${blob}\t${path}\0`;
  });
  for (const path of inline.filter((each) => host.has(each))) {
    const input = `${(await host.read(path)).replace(RUST_TEST_ITEM, "")}\n${rustTestsIn(await donor.read(path))}\n`;
    lines.push(`100644 ${await git.run(["hash-object", "-w", "--stdin"], { input })}\t${path}\0`);
  }
  await rm(`${index}.lock`, { force: true });
  await git.run(["read-tree", host.commit]);
  await git.run(["update-index", "-z", "--replace", "--index-info"], { input: lines.join("") });
  return mirror.derive(await git.run(["write-tree"]), [host.commit], "Swap the tests");
}
