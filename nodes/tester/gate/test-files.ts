// Telling tests from the code that they test.
import { basename, dirname, join } from "node:path/posix";
import type { Git } from "../../runtime/git/git.ts";
import type { Snapshot } from "../../runtime/git/snapshot.ts";
import type { TestCase } from "../results/suite.ts";
import type { Change } from "./change.ts";
import { swapEmbeddedTests } from "./embedded-tests.ts";
import { readFiles } from "./read-files.ts";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "m");

export const TEST_PATH = anyOf(
  /(^|\/)(tests?|testdata|__(tests?|mocks|snapshots|fixtures)__|test[-_](utils?|helpers?|fixtures?))\//,
  /(^|\/)specs?\/.*\.([cm]?[jt]sx?|rb)$/,
  /[._-](tests?|spec)\.\w+$/,
  /(^|\/)(tests?([_-][^/]*)?|conftest|setupTests|(jest|vitest)[.-]setup|testUtils?|testHelpers?)\.\w+$/,
  /\.(snap|snapshot|golden|bats)$/,
);
const TEST_DATA_PATH = /(^|[/._-])(fixtures?|snapshots|golden|expected)[/.]|\.expected$/;
const CODE = /\.([cm]?[jt]sx?|py|go|rs)$/;
const HELPER_FOLDER = /(^|\/)(support|helpers?|testing)\//;
const LOADS_ASSERT = /(from |require\()["'](node:)?assert(\/strict)?["']/;
const LOADS_FRAMEWORK = anyOf(
  /(from |require\()["'](vitest|@jest\/globals|node:test|chai|expect)["']/,
  /^(import|from) (pytest|unittest)\b/,
  /^(import |\t)"testing"$/,
);

const NAMES_SETUP_FILES = /(^|\/)((vite|vitest|jest)\.config\.\w+|package\.json)$/;
const SETUP_OPTION = /\b(?:setupFiles\w*|globalSetup|testEnvironment)["']?\s*:\s*(\[[^\]]*\]|.*)/g;

export interface TestChanges {
  /** Whole files of tests, or of what tests use. */
  files: string[];
  /** Files that look like the tests' helpers or data, but may be source. */
  doubtful: string[];
  /** Source files whose own tests differ. */
  embedded: string[];
}

export async function findTestChanges(
  git: Git,
  { base, candidate, paths }: Change,
  before: TestCase[],
  after: TestCase[],
): Promise<TestChanges> {
  const code = paths.filter((path) => CODE.test(path) && !TEST_PATH.test(path));
  const [oldTexts, newTexts] = await Promise.all([readFiles(git, base, code), readFiles(git, candidate, code)]);
  const [ranBefore, ranAfter] = [filesThatRan(before), filesThatRan(after)];
  const setup = await setupFiles(git, base);
  const found: TestChanges = { files: [], doubtful: [], embedded: [] };
  for (const path of paths) {
    const [old = "", now = ""] = [oldTexts.get(path), newTexts.get(path)];
    // What an old file is, the base decides. Otherwise a change could pass its source off as a test, to be swapped out.
    const [text, ran] = base.has(path) ? [old, ranBefore] : [now, ranAfter];
    const isWhole = ran.get(path) === "tests" && !text.includes("import.meta.vitest");
    const mayEmbed = path.endsWith(".rs") || ranBefore.has(path) || ranAfter.has(path);
    if (isWhole || TEST_PATH.test(path) || setup.has(withoutExtension(path))) found.files.push(path);
    else if (mayEmbed) {
      if (swapEmbeddedTests(path, now, old) !== now) found.embedded.push(path);
    } else if (looksLikeHelper(path, text)) found.doubtful.push(path);
  }
  return found;
}

function looksLikeHelper(path: string, text: string): boolean {
  return (
    TEST_DATA_PATH.test(path) || LOADS_FRAMEWORK.test(text) || (HELPER_FOLDER.test(path) && LOADS_ASSERT.test(text))
  );
}

/** pytest also reports Python source: a module that fails to load, and doc tests, which it names after their module. */
function filesThatRan(tests: TestCase[]): Map<string, "tests" | "source"> {
  const files = new Map<string, "tests" | "source">();
  for (const { id, file } of tests) {
    if (!file || files.get(file) === "tests") continue;
    const module = basename(file.replace(/(\/__init__)?\.py$/, ""));
    const name = id.slice(file.length).split(" > ")[1];
    const isSource = file.endsWith(".py") && (name === undefined || name.split(".").includes(module));
    files.set(file, isSource ? "source" : "tests");
  }
  return files;
}

/** The files, less their extensions, that a runner's configuration loads before the tests. */
async function setupFiles(git: Git, base: Snapshot): Promise<Set<string>> {
  const found = new Set<string>();
  for (const [path, text] of await readFiles(git, base, base.paths(NAMES_SETUP_FILES))) {
    for (const [, value = ""] of text.matchAll(SETUP_OPTION)) {
      for (const [, name = ""] of value.matchAll(/["'`](?:<rootDir>\/)?([^"'`]+)["'`]/g))
        found.add(withoutExtension(join(dirname(path), name)));
    }
  }
  return found;
}

function withoutExtension(path: string): string {
  return path.replace(/\.[cm]?[jt]sx?$/, "");
}
