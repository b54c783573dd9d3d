import type { Command } from "commander";
import { SpokesError } from "../../protocol/errors.ts";
import { getItem } from "../items.ts";
import { printResult, say } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

export function define(command: Command): void {
  command
    .description("accept an item that needs review, at its exact commit; integration then resumes")
    .argument("<id>", "an item, or a run with one item")
    .option("--commit <id>", "the commit that you looked at; refused if the item has moved on")
    .option("--reason <text>", "why, for the record")
    .action((id: string, flags: { commit?: string; reason?: string }) =>
      withHub(async (hub) => {
        const item = await getItem(hub, id);
        if (flags.commit !== undefined && (flags.commit.length < 7 || !item.commit?.startsWith(flags.commit))) {
          throw new SpokesError(
            "conflict",
            `${item.id} is at commit ${item.commit}, not ${flags.commit}. Look at that one first.`,
          );
        }
        const approved = await hub.approve(item.id, item.commit, flags.reason);
        for (const reason of item.reasons) say(`Accepted: ${reason}`);
        const next = approved.run_id ? ` Follow the run with \`spokes wait ${approved.run_id}\`.` : "";
        printResult(
          command,
          await hub.get(id),
          () => `"${item.title}" is accepted${item.commit ? ` at ${item.commit}` : ""}.${next}`,
        );
      }),
    );
}
