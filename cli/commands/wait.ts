import type { Command } from "commander";
import { conclude, follow } from "../follow.ts";
import { fetchAfterRun } from "../repository/exchange.ts";
import { withHub } from "../with-hub.ts";

const RECENT_EVENTS = 10;

export function define(command: Command): void {
  command
    .description("follow a run or task to its end, and fetch a run's branch")
    .argument("<id>")
    .option("--repo <dir>", "where to create the branch (default: where the run began)")
    .action((id: string, { repo }: { repo?: string }) =>
      withHub(async (hub) => {
        const ended = await follow(command, hub, await hub.get(id), RECENT_EVENTS);
        await fetchAfterRun(hub, ended, repo);
        conclude(command, ended);
      }),
    );
}
