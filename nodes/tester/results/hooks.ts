import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";
import type { Environment } from "../../runtime/launcher.ts";

const ASSETS = fileURLToPath(new URL("assets", import.meta.url));

/** The programs that get a shim, by the toolchain names that assets/shim.sh knows. */
const SHIMS = {
  node: ["node"],
  python: ["pytest", "py.test", "python", "python3", "coverage", "uv", "poetry", "pipenv", "pdm"],
  go: ["go"],
  cargo: ["cargo"],
  bats: ["bats"],
};

export function journalFolder(hooks: string): string {
  return join(hooks, "journals");
}

/** Fills the folder `hooks`, and gives the environment in which each known runner writes a journal there. */
export async function installHooks(hooks: string, env: Environment): Promise<Environment> {
  await cp(ASSETS, hooks, { recursive: true });
  await mkdir(journalFolder(hooks));
  const path = env.PATH ?? "/usr/bin:/bin";
  const preload = `--require "${join(hooks, "preload.cjs").replaceAll(/["\\]/g, "\\$&")}"`;
  return {
    ...env,
    SPOKES_TEST_HOOKS: hooks,
    SPOKES_TEST_PRELOAD: preload,
    SPOKES_TEST_NODE: process.execPath,
    NODE_OPTIONS: [env.NODE_OPTIONS, preload].filter(Boolean).join(" "),
    PYTHONPATH: [env.PYTHONPATH, join(hooks, "python")].filter(Boolean).join(delimiter),
    PATH: [...(await installShims(hooks, path)), path].join(delimiter),
  };
}

async function installShims(hooks: string, path: string): Promise<string[]> {
  const shim = await readFile(join(ASSETS, "shim.sh"));
  const folders = new Set<string>();
  for (const [toolchain, programs] of Object.entries(SHIMS)) {
    const folder = join(hooks, "shims", toolchain);
    for (const program of programs) {
      // A shim for a missing program would mislead a script that asks `command -v`.
      if (!(await which(program, { path, nothrow: true }))) continue;
      await mkdir(folder, { recursive: true });
      await writeFile(join(folder, program), shim, { mode: 0o755 });
      folders.add(folder);
    }
  }
  return [...folders];
}
