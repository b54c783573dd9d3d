import { Option, type Command } from "commander";
import { SpokesError } from "../../protocol/errors.ts";
import { getRun } from "../items.ts";
import { reportAsMarkdown, reportAsText } from "../report/render.ts";
import { buildReport } from "../report/report.ts";
import { printJson, printResult } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

export function define(command: Command): void {
  command
    .description("account for every item of a run, with what needs a person first")
    .argument("[id]", "the run (default: the newest)")
    .addOption(new Option("--format <format>", "how to write it").choices(["text", "markdown", "json"]).default("text"))
    .action(async (given: string | undefined, { format }: { format: string }) => {
      const run = await withHub(async (hub) => {
        const id = given ?? (await hub.runs({ limit: 1 }))[0]?.id;
        if (!id) throw new SpokesError("not_found", "There are no runs yet. Start one with `spokes run`.");
        return getRun(hub, id);
      });
      const report = buildReport(run);
      if (format === "json") printJson(report);
      else printResult(command, report, () => (format === "markdown" ? reportAsMarkdown : reportAsText)(report));
    });
}
