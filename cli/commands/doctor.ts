import { Option, type Command } from "commander";
import { connect, type HubClient } from "../../common/connect.ts";
import { PRESETS } from "../../nodes/acp/presets.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { NodeView } from "../../protocol/views.ts";
import {
  checkAgentLogin,
  checkDisk,
  checkGit,
  checkNodes,
  checkSandbox,
  checkTests,
  type Finding,
} from "../doctor/checks.ts";
import { print, printJson, wantsJson } from "../terminal.ts";

interface Flags {
  agent?: string;
  agentModel?: string;
  repo?: string;
  test?: string;
  setup?: string;
}

export function define(command: Command): void {
  command
    .description("check the hub, git, the agent's login, the sandbox, the disk and the repository's tests")
    .addOption(
      new Option("--agent <preset>", "the agent to check (default: the one that is installed)").choices(
        Object.keys(PRESETS),
      ),
    )
    .option("--agent-model <name>", "the agent's model")
    .option("--repo <dir>", "the repository (default: this folder's)")
    .option("--test <command>", "the test command (default: as for `spokes run`)")
    .option("--setup <command>", "the setup command")
    .action((flags: Flags) => doctor(command, flags));
}

async function doctor(command: Command, { agent, agentModel, repo, test, setup }: Flags): Promise<void> {
  const checks: (Finding & { name: string })[] = [];
  const check = async (name: string, look: () => Finding | Promise<Finding>): Promise<void> => {
    const finding = await Promise.resolve()
      .then(look)
      .catch((error: unknown): Finding => ({ status: "fail", message: messageOf(error) }));
    checks.push({ name, ...finding });
    if (!wantsJson(command))
      print(
        `${finding.status.padEnd(6)}${name.padEnd(9)}${finding.message.trim().replaceAll("\n", `\n${" ".repeat(15)}`)}`,
      );
  };
  let hub = undefined as HubClient | undefined;
  let nodes: NodeView[] = [];
  await check("hub", async () => {
    hub = await connect();
    nodes = await hub.nodes();
    return { status: "ok", message: "It answers, and takes your token." };
  });
  if (hub) await check("nodes", () => checkNodes(nodes));
  await check("git", checkGit);
  await check("agent", () => checkAgentLogin(nodes, agent, agentModel));
  await check("sandbox", () => checkSandbox(nodes));
  await check("disk", checkDisk);
  await check("tests", () => checkTests(hub, nodes, repo, { test, setup }));
  await hub?.close();
  const ok = checks.every(({ status }) => status !== "fail");
  if (wantsJson(command)) printJson({ ok, checks });
  process.exitCode = ok ? 0 : 1;
}
