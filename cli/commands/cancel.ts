import type { Command } from "commander";
import { printResult } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

export function define(command: Command): void {
  command
    .description("stop a run or task; the commits made so far can still be fetched")
    .argument("<id>")
    .action(async (id: string) => {
      const work = await withHub((hub) => hub.cancel(id));
      printResult(command, work, () =>
        work.status === "cancelled" ? `${id} is cancelled.` : `${id} had already ended: ${work.status}.`,
      );
    });
}
