import { Option, type Command } from "commander";
import { readProfile } from "../../common/profile.ts";
import { defaultHome } from "../../common/home.ts";
import { PRESETS } from "../../nodes/acp/presets.ts";
import type { SandboxName } from "../../nodes/runtime/launcher.ts";
import { startNode, type RunningNode } from "../../nodes/runtime/node.ts";
import { addHubOptions, startHubFrom, type HubFlags } from "../hub-options.ts";
import { addSandboxOption, modelOptions, NODE_KINDS } from "../node-kinds.ts";
import { wholeNumber } from "../options.ts";
import { serveUntilStopped } from "../serving.ts";
import { printResult } from "../terminal.ts";

interface Flags extends HubFlags {
  agent?: string;
  agentCommand?: string;
  agentModel?: string;
  planWithAgent?: boolean;
  model?: string;
  modelUrl?: string;
  slots: number;
  sandbox?: SandboxName;
}

export function define(command: Command): void {
  command
    .description("start a hub with a coding agent, a tester, a planner and a summariser")
    .addOption(
      new Option("--agent <preset>", "the coding agent (default: the one that is installed)").choices(
        Object.keys(PRESETS),
      ),
    )
    .addOption(
      new Option("--agent-command <command>", "a command as the agent: it gets the prompt on stdin").conflicts("agent"),
    )
    .option("--agent-model <name>", "the agent's model")
    .addOption(
      new Option("--plan-with-agent", "have the agent split requirements into items").conflicts("agentCommand"),
    )
    .option("--slots <number>", "how many coding tasks run at once", wholeNumber(1), 1);
  for (const option of modelOptions()) command.addOption(option);
  addSandboxOption(addHubOptions(command)).action((flags: Flags) => up(command, flags));
}

async function up(command: Command, flags: Flags): Promise<void> {
  const { model, modelUrl, sandbox, slots } = flags;
  // All that can be refused is looked at before anything starts.
  const agent = await NODE_KINDS.agent.load({
    preset: flags.agent,
    command: flags.agentCommand,
    model: flags.agentModel,
  });
  const kinds = [
    { ...agent, slots },
    await NODE_KINDS.tester.load({}),
    await NODE_KINDS.planner.load(
      flags.planWithAgent ? { preset: agent.type, model: flags.agentModel } : { model, modelUrl },
    ),
    await NODE_KINDS.summariser.load({ model, modelUrl }),
  ];
  const hub = await startHubFrom(command, flags);
  const nodes: RunningNode[] = [];
  try {
    // These nodes belong to this hub, whatever SPOKES_URL says.
    const { url, token } = (await readProfile(defaultHome()))!;
    for (const kind of kinds) nodes.push(await startNode({ ...kind, url, token, sandbox }));
    const advice = `The hub is at ${hub.url}, with ${agent.type} as its coding agent. In a repository, try: spokes run "REQUIREMENT"`;
    printResult(command, { url: hub.url, nodes: nodes.map(({ id }) => id) }, () => advice);
    await serveUntilStopped(nodes);
  } finally {
    await Promise.all(nodes.map((node) => node.close()));
    await hub.close();
  }
}
