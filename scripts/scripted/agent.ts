// What the scripted set-ups of the real agents share.
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import type { Completion, ToolCall } from "./answer.ts";
import type { ModelRequest } from "./request.ts";

/** A PATH that finds first the programs of a scoped package that is installed here, and this Node. */
export function pathWith(scopedPackage: string): string {
  const manifest = createRequire(import.meta.url).resolve(`${scopedPackage}/package.json`);
  return [join(dirname(manifest), "..", "..", ".bin"), dirname(process.execPath), process.env.PATH].join(delimiter);
}

export interface ScriptedTurn {
  /** Contents by path, from the agent's directory. */
  write?: Record<string, string>;
  /** A shell command, run after the files are written. */
  run?: string;
  say: string;
}

/** The next answer of a turn in which the agent's own tools, which have these names, do the work. */
export function playWithTools(
  names: { read: string; write: string; shell: string },
  { step }: ModelRequest,
  { write = {}, run, say }: ScriptedTurn,
): Completion {
  const files = Object.entries(write);
  const steps: ToolCall[][] = [
    // An agent overwrites only what it has read.
    files.map(([file_path]) => ({ name: names.read, input: { file_path } })),
    files.map(([file_path, content]) => ({ name: names.write, input: { file_path, content } })),
    run === undefined ? [] : [{ name: names.shell, input: { command: run } }],
  ];
  const tools = steps.filter((calls) => calls.length > 0)[step];
  return tools ? { tools } : { text: say };
}
