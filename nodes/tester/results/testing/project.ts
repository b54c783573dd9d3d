import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { scratch, writeFiles } from "../../../../tests/support/scratch.ts";
import { runSuite } from "../suite.ts";

const NODE_MODULES = fileURLToPath(new URL("../../../../node_modules", import.meta.url));

/** A checkout with this repository's runners installed. Its path has a space, as on macOS. */
export function project(files) {
  const directory = join(scratch(), "my project");
  writeFiles(directory, { "package.json": "{}", ...files });
  // Not a link to the whole folder: runners write their caches into node_modules.
  mkdirSync(join(directory, "node_modules"));
  for (const name of [".bin", "vitest"]) symlinkSync(join(NODE_MODULES, name), join(directory, "node_modules", name));
  return directory;
}

export function npmTest(script) {
  return { "package.json": JSON.stringify({ scripts: { test: script } }) };
}

export function makeTest(recipe) {
  return { Makefile: `test:\n\t${recipe}\n` };
}

/** Runs `command` as the tester would, and adds its log and a table of statuses by id. */
export async function suite(directory, command, reports: string[] = []) {
  const folder = join(scratch(), "Application Support");
  mkdirSync(folder);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(VITEST|npm_|NODE_|TEST$|FORCE_)/.test(name));
  const path = [join(directory, "node_modules/.bin"), dirname(process.execPath), process.env.PATH].join(delimiter);
  let log = "";
  const result = await runSuite({
    directory,
    scratch: folder,
    reports,
    env: { ...Object.fromEntries(inherited), PATH: path, NO_COLOR: "1", npm_config_update_notifier: "false" },
    async run(env, stdoutFile) {
      const options = { cwd: directory, env, extendEnv: false, reject: false, stdin: "ignore" } as const;
      const { exitCode, stderr } = await execa("sh", ["-c", command], { ...options, stdout: { file: stdoutFile } });
      log = readFileSync(stdoutFile, "utf8") + stderr;
      return { exitCode: exitCode ?? 128 };
    },
  });
  const statuses = Object.fromEntries(result.tests.map(({ id, status }) => [id, status]));
  const messages = Object.fromEntries(result.tests.map(({ id, message }) => [id, message]));
  return { ...result, log, statuses, messages };
}
