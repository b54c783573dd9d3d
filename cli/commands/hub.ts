import type { Command } from "commander";
import { addHubOptions, startHubFrom, type HubFlags } from "../hub-options.ts";
import { serveUntilStopped } from "../serving.ts";
import { printResult } from "../terminal.ts";

export function define(command: Command): void {
  addHubOptions(command.description("start a hub with no nodes")).action(async (flags: HubFlags) => {
    const hub = await startHubFrom(command, flags);
    printResult(command, { url: hub.url }, () => `The hub is at ${hub.url}.`);
    await serveUntilStopped([]).finally(() => hub.close());
  });
}
