// What the commands that stay running share: their log, and how they stop.
import { once } from "node:events";
import type { Command } from "commander";
import type { DestinationStream } from "pino";
import type { RunningNode } from "../nodes/runtime/node.ts";
import { say, wantsJson, writeLogLine, type LogLine } from "./terminal.ts";

/** Pino's own lines with `--json`, and lines for people without. */
export function logDestination(command: Command): DestinationStream {
  if (wantsJson(command)) return process.stderr;
  return {
    write(json) {
      const line = JSON.parse(json) as LogLine & { name?: string };
      writeLogLine(process.stderr, line, line.name);
    },
  };
}

function nextSignal(): Promise<unknown> {
  // Node undoes what `nohup` arranges, so a process that has left its terminal ignores the hang-up itself.
  if (!process.stderr.isTTY) process.on("SIGHUP", () => {});
  return Promise.race(
    ["SIGINT", "SIGTERM", ...(process.stderr.isTTY ? ["SIGHUP"] : [])].map((name) => once(process, name)),
  );
}

/** The first signal lets running tasks finish, and the second interrupts them. */
export async function serveUntilStopped(nodes: RunningNode[]): Promise<void> {
  const stopped = await Promise.race([nextSignal().then(() => undefined), ...nodes.map((node) => node.stopped)]);
  if (!stopped && nodes.length > 0)
    say("Stopping once the running tasks have finished. Press Ctrl-C again to interrupt them.");
  void nextSignal().then(() => Promise.all(nodes.map((node) => node.close())));
  await Promise.all(nodes.map((node) => node.drain()));
  if (stopped) throw stopped;
}
