// The built command as real processes, for the demo, the benchmark and the tests.
import { once } from "node:events";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { execa, type Options, type ResultPromise } from "execa";
import type { Environment } from "../nodes/runtime/launcher.ts";

export const PROJECT = dirname(createRequire(import.meta.url).resolve("spokes-hub/package.json"));

export interface Server {
  process: ResultPromise;
  /** The first line that it printed. */
  greeting: string;
  /** As a user would: two interrupts. */
  stop(): Promise<void>;
}

/** Runs a script with this Node, and with no environment but `env`. */
export function nodeProcess(args: string[], env: Environment, options: Options = {}): ResultPromise {
  return execa(process.execPath, args, { env, extendEnv: false, reject: false, stdin: "ignore", ...options });
}

export function spokesArguments(args: string[]): string[] {
  return [join(PROJECT, "dist/cli/main.js"), ...args];
}

/** Resolves when the process has said that it is ready. */
export async function serve(args: string[], env: Environment, options?: Options): Promise<Server> {
  const child = nodeProcess(args, env, options);
  const lines = createInterface({ input: child.stdout! });
  const first = await Promise.race([once(lines, "line") as Promise<[string]>, child]);
  if (!Array.isArray(first)) throw new Error(`${args.join(" ")} did not start: ${String(first.stderr)}`);
  return {
    process: child,
    greeting: first[0],
    async stop() {
      const again = setInterval(() => child.kill("SIGINT"), 200);
      child.kill("SIGINT");
      await child;
      clearInterval(again);
    },
  };
}
