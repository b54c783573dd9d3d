import type { Command } from "commander";
import { SpokesError } from "../../protocol/errors.ts";
import { describeDetail, describeWork } from "../describe.ts";
import { printResult } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

export function define(command: Command): void {
  command
    .description("show a run or task, with every attempt")
    .argument("<id>")
    .option("--record", "print a run's Markdown record")
    .action(async (id: string, flags: { record?: boolean }) => {
      const work = await withHub((hub) => hub.get(id));
      if (!flags.record)
        return printResult(command, work, () => `${describeWork(work)}\n${describeDetail(work)}`.trimEnd());
      const record = work.kind === "run" ? work.output?.record : undefined;
      if (typeof record !== "string")
        throw new SpokesError("not_found", `${id} has no record. A run of the built-in workflow gets one as it ends.`);
      printResult(command, { record }, () => record.trimEnd());
    });
}
