import { jsonIn } from "../../common/text.ts";
import { TaskError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Effect } from "../../protocol/values.ts";
import type { Capabilities } from "../runtime/capability.ts";
import { classOfExit, textSink } from "../runtime/command.ts";
import type { TaskContext } from "../runtime/task-context.ts";

export interface ExecOptions {
  capability: string;
  command: string;
  directory: string;
  effect?: Effect;
  description?: string;
}

export function execCapabilities({ capability, command, directory, effect, description }: ExecOptions): Capabilities {
  const handler = async (input: unknown, task: TaskContext): Promise<unknown> => {
    let printed = "";
    const stdout = textSink((text) => {
      // One character past the limit is enough for the result to be refused.
      if (printed.length <= limits.valueBytes) printed += text;
    });
    const env = { SPOKES_TASK_ID: task.id };
    const { exitCode, excerpt } = await task.run({
      command,
      directory,
      phase: "exec",
      env,
      input: `${JSON.stringify(input)}\n`,
      stdout,
    });
    if (exitCode === 0) return readOutput(printed);
    const message = `The command exited with code ${exitCode}. ${excerpt}`.trim();
    throw new TaskError(message, { code: "exit_code", class: classOfExit(exitCode) });
  };
  // The command line stays off the hub: it may hold a secret.
  return { [capability]: { description: description ?? "Runs a command on its node.", effect, handler } };
}

/** A JSON object or array is data. Anything else is text, as printed: "007" must not become a number. */
function readOutput(printed: string): unknown {
  return (/^\s*[[{]/.test(printed) && jsonIn(printed)) || printed;
}
