import type { Command } from "commander";
import { headline } from "../../common/text.ts";
import type { RunSummary } from "../../protocol/views.ts";
import { wholeNumber } from "../options.ts";
import { table } from "../table.ts";
import { printResult, say } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

const HEADER = ["RUN", "STARTED", "STATUS", "TITLE", "BRANCH"];

function cells({ id, created_at = 0, status, title, branch }: RunSummary): string[] {
  // Swedish writes a local time in ISO order.
  return [id ?? "", new Date(created_at).toLocaleString("sv").slice(0, 16), status, headline(title, 50), branch ?? ""];
}

export function define(command: Command): void {
  command
    .description("list the runs, the newest first")
    .option("--limit <number>", "how many", wholeNumber(1, 1000), 100)
    .option("--before <id>", "only those older than this run")
    .action(async (page: { limit: number; before?: string }) => {
      const runs = await withHub((hub) => hub.runs(page));
      printResult(command, runs, () =>
        runs.length > 0 ? table([HEADER, ...runs.map(cells)]) : 'No runs. Start one with `spokes run "REQUIREMENT"`.',
      );
      if (runs.length === page.limit) say(`For older ones, add --before ${runs.at(-1)?.id}.`);
    });
}
