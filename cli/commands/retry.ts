import type { Command } from "commander";
import { printResult } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

export function define(command: Command): void {
  command
    .description("repeat what failed in a run, item or task, and what depends on it")
    .argument("<id>")
    .option("--step <name>", "do this step of a run again, even if it succeeded")
    .action(async (id: string, { step }: { step?: string }) => {
      const work = await withHub((hub) => hub.retry(id, { step }));
      printResult(command, work, () => `Retrying. Follow it with \`spokes wait ${id}\`.`);
    });
}
