import type { Command } from "commander";
import type { SandboxName } from "../../nodes/runtime/launcher.ts";
import { startNode } from "../../nodes/runtime/node.ts";
import { addSandboxOption, NODE_KINDS, type KindFlags } from "../node-kinds.ts";
import { label, wholeNumber } from "../options.ts";
import { logDestination, serveUntilStopped } from "../serving.ts";
import { printResult } from "../terminal.ts";

interface Flags extends KindFlags {
  id?: string;
  slots: number;
  tier?: number;
  label?: Record<string, string>;
  sandbox?: SandboxName;
}

export function define(parent: Command): void {
  parent.description("start one node, which dials the hub");
  for (const [name, kind] of Object.entries(NODE_KINDS)) {
    const command = parent.command(name).description(kind.description);
    for (const option of kind.options()) command.addOption(option);
    addSandboxOption(command)
      .option("--id <name>", "its name in the registry (default: from its kind and machine)")
      .option("--slots <number>", "how many tasks it runs at once", wholeNumber(1, 100_000), 1)
      .option("--label <name=value>", "a label that tasks can ask for; repeatable", label)
      .option(
        "--tier <number>",
        "coding starts on the lowest tier, and moves up after a failed round (default: 1)",
        wholeNumber(1),
      )
      .action(async (flags: Flags) => {
        const { id, slots, label: labels, tier, sandbox } = flags;
        const node = await startNode({
          ...(await kind.load(flags)),
          id,
          slots,
          labels,
          tier,
          sandbox,
          waitForHub: true,
          logTo: logDestination(command),
        });
        printResult(command, { node_id: node.id }, () => `${node.id} is waiting for tasks.`);
        await serveUntilStopped([node]);
      });
  }
}
