import type { Command } from "commander";
import { SpokesError } from "../../protocol/errors.ts";
import { fetchBranches } from "../repository/exchange.ts";
import { printResult, say } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

export function define(command: Command): void {
  command
    .description("create the branches of a run or task in your repository")
    .argument("<id>")
    .option("--repo <dir>", "where to create them (default: where the work began)")
    .action((id: string, { repo }: { repo?: string }) =>
      withHub(async (hub) => {
        const work = await hub.get(id);
        const fetched = await fetchBranches(hub, work, repo);
        if (!fetched)
          throw new SpokesError(
            "not_found",
            `${id} (${work.status}) has no commit to fetch. \`spokes show ${id}\` says why.`,
          );
        say(`Fetched into ${fetched.root}. The work's status: ${work.status}.`);
        printResult(command, work, () => fetched.names.join("\n"));
      }),
    );
}
