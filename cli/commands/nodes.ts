import type { Command } from "commander";
import { listSome } from "../../common/text.ts";
import type { NodeView } from "../../protocol/views.ts";
import { table } from "../table.ts";
import { printResult } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

const HEADER = ["NODE", "TYPE", "STATUS", "TASKS", "SANDBOX", "CAPABILITIES", "LABELS"];

function cells({
  node_id,
  node_type,
  status,
  trouble,
  tier,
  running,
  slots,
  sandbox,
  capabilities,
  labels,
}: NodeView): string[] {
  const rest = trouble ? `, ${trouble.kind} until ${new Date(trouble.until).toTimeString().slice(0, 5)}` : "";
  const labelled = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  return [
    node_id,
    node_type,
    status + rest,
    `${running}/${slots}`,
    sandbox,
    listSome(capabilities, 6),
    [...(tier > 1 ? [`tier ${tier}`] : []), ...labelled].join(" "),
  ];
}

export function define(command: Command): void {
  command.description("list the nodes").action(async () => {
    const nodes = await withHub((hub) => hub.nodes());
    const troubles = nodes.flatMap(({ node_id, trouble }) => (trouble ? [`${node_id}: ${trouble.cause}`] : []));
    printResult(command, nodes, () =>
      nodes.length > 0
        ? [table([HEADER, ...nodes.map(cells)]), ...troubles].join("\n")
        : "No nodes yet. Start one with `spokes node KIND`.",
    );
  });
}
