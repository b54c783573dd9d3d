import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { HubClient } from "../../common/connect.ts";
import { conclude, detach, follow } from "../follow.ts";
import { duration, json, label, priority, wholeNumber } from "../options.ts";
import { withHub } from "../with-hub.ts";

interface Flags {
  input: string;
  repo?: string;
  node?: string;
  label?: Record<string, string>;
  priority?: number;
  maxAttempts?: number;
  timeout?: number;
  deadline?: number;
  key?: string;
  detach?: boolean;
}

export function define(command: Command): void {
  command
    .description("call one capability, and print its output")
    .argument("<capability>", "as `spokes nodes` lists it")
    .option("--input <json>", 'its input; "-" reads it from stdin', "{}")
    .option("--repo <dir>", "send this repository's HEAD, and pass it as `repo` in the input")
    .option("--node <id>", "only this node may run it")
    .option("--label <name=value>", "only a node with this label may run it; repeatable", label)
    .option("--priority <number>", "higher goes first (default: 0)", priority)
    .option("--max-attempts <number>", "how often it is tried (default: 3)", wholeNumber(1, 100))
    .option("--timeout <time>", "the longest attempt", duration)
    .option("--deadline <time>", "fail it if it has not ended by then", duration)
    .option("--key <key>", "the same key and content gives the same task")
    .option("--detach", "return once the task is stored")
    .action(async (capability: string, flags: Flags) => {
      const input = await readInput(command, flags.input);
      await withHub(async (hub) => {
        const {
          node,
          label: labels,
          priority,
          maxAttempts: max_attempts,
          timeout: timeout_ms,
          deadline: deadline_ms,
          key,
        } = flags;
        const options = { node, labels, priority, max_attempts, timeout_ms, deadline_ms, key };
        const folder = flags.repo ?? folderIn(capability, input);
        const task = await hub.submit(
          capability,
          folder === undefined ? input : await withRepo(hub, input, folder),
          options,
        );
        if (flags.detach) detach(command, task);
        else conclude(command, await follow(command, hub, task));
      });
    });
}

async function readInput(command: Command, given: string): Promise<unknown> {
  try {
    return json(given === "-" ? await text(process.stdin) : given);
  } catch (error) {
    return command.error(`error: option '--input <json>' is invalid. ${(error as Error).message}`);
  }
}

/** Of the standard capabilities, `repo` may be given as a folder. */
function folderIn(capability: string, input: unknown): string | undefined {
  const repo = (input as { repo?: unknown } | null)?.repo;
  return typeof repo === "string" && ["generate_code", "review_code", "run_tests"].includes(capability)
    ? repo
    : undefined;
}

async function withRepo(hub: HubClient, input: unknown, directory: string): Promise<object> {
  const [{ LocalRepository }, { sendHead }] = await Promise.all([
    import("../repository/local.ts"),
    import("../repository/exchange.ts"),
  ]);
  const repository = await LocalRepository.open(directory);
  const repo = await repository.head();
  await sendHead(hub, repository, repo);
  return { ...(input as object), repo };
}
