import { UNATTENDED } from "../runtime/command.ts";
import type { Launch } from "../runtime/launcher.ts";
import { pinData, type AgentHost } from "./data-directory.ts";
import { presetNamed, type Access, type AcpChoice, type AgentPreset } from "./presets.ts";

/** How to start an agent, and how to read what it says. */
export interface AgentLaunch extends Pick<
  AgentPreset,
  "title" | "login" | "noticesNoLogin" | "instructions" | "meter" | "outOfCreditCodes"
> {
  launch: Omit<Launch, "directory">;
}

export async function agentLaunch(node: AgentHost, choice: AcpChoice, access: Access): Promise<AgentLaunch> {
  if ("acp" in choice) {
    return {
      title: "The agent",
      login: "use the agent's own command on the node's machine",
      noticesNoLogin: false,
      instructions: { files: ["CLAUDE.md", "CODEBUDDY.md", "GEMINI.md", "QWEN.md"], folders: [".codebuddy"] },
      meter: "acp",
      outOfCreditCodes: [],
      launch: { phase: "agent", command: choice.acp, env: UNATTENDED },
    };
  }
  const preset = presetNamed(choice.preset);
  const { home, directory } = await pinData(node, preset);
  const model = choice.model ? [preset.modelFlag, choice.model] : [];
  const defaults = Object.entries(preset.envDefaults).filter(([name]) => !node.launcher.environment[name]);
  return {
    ...preset,
    login: `${preset.login} (it runs on ${node.nodeId} with HOME=${home} and ${preset.data.variable}=${directory})`,
    launch: {
      phase: "agent",
      command: [preset.program, ...preset.args, ...preset.accessArgs[access], ...model],
      env: {
        ...UNATTENDED,
        ...Object.fromEntries(defaults),
        ...preset.env,
        HOME: home,
        [preset.data.variable]: directory,
      },
      writable: [directory],
    },
  };
}
