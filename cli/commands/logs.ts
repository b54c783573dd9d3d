import { once } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { Option, type Command } from "commander";
import type { HubClient } from "../../common/connect.ts";
import { hasEnded, LEVELS, type LevelName, type TaskView } from "../../protocol/views.ts";
import { wholeNumber } from "../options.ts";
import { harmless, printJson, say, wantsJson, writeLogLine } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

const OUTPUT_POLL_MS = 200;

interface Flags {
  follow?: boolean;
  run?: string;
  node?: string;
  level: LevelName;
  after?: number;
  tail?: number;
  output?: string;
}

export function define(command: Command): void {
  command
    .description("print the one stream of hub and node events")
    .option("-f, --follow", "keep printing; a lost connection leaves no gap")
    .option("--run <id>", "only those of this run, item or task")
    .option("--node <id>", "only those of this node")
    .addOption(
      new Option("--level <level>", "only those at this level or above").choices(Object.keys(LEVELS)).default("info"),
    )
    .option("--after <seq>", "resume after the event with this number", wholeNumber(0))
    .option("--tail <number>", "start this many events before the end", wholeNumber(0, 100_000))
    .option("--output <task-id>", "print what a task's processes wrote, in place of events")
    .action((flags: Flags) =>
      withHub((hub) =>
        flags.output ? printOutput(command, hub, flags.output, flags.follow) : printEvents(command, hub, flags),
      ),
    );
}

async function printEvents(
  command: Command,
  hub: HubClient,
  { run: id, node, level, after, tail, follow }: Flags,
): Promise<void> {
  const asJson = wantsJson(command);
  for await (const event of hub.events({ id, node, level, after, tail, follow })) {
    if (asJson) printJson(event);
    else {
      const about = [`#${event.seq}`, event.run_id ?? event.task_id, event.type === "node.log" && event.node_id];
      writeLogLine(process.stdout, event, about.filter(Boolean).join(" "));
    }
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
  }
}

async function printOutput(command: Command, hub: HubClient, id: string, follow?: boolean): Promise<void> {
  const write = (text: string): unknown =>
    text && (wantsJson(command) ? printJson({ task_id: id, text }) : process.stdout.write(harmless(text)));
  let attemptId: string | null = null;
  for (let offset = 0; ; await pause(OUTPUT_POLL_MS)) {
    const live = await hub.connection.request("output.read", { id, offset });
    if (live.attempt_id !== attemptId && offset > 0) {
      offset = 0;
      continue;
    }
    ({ attempt_id: attemptId, offset } = live);
    write(live.text);
    const { attempts, status } = (await hub.get(id)) as TaskView;
    const log = attempts.find((attempt) => attempt.id === attemptId)?.log;
    if (log && (hasEnded(status) || !follow)) write((await hub.blobs.getText(log)).slice(offset));
    if (follow && !hasEnded(status)) continue;
    if (!log && offset === 0) say(`${id} has written nothing.`);
    return;
  }
}
