import { join } from "node:path";
import { writeSmallFile } from "../../common/home.ts";
import { TaskError } from "../../protocol/errors.ts";
import { UNATTENDED } from "../runtime/command.ts";
import type { Environment, Launch } from "../runtime/launcher.ts";
import { pinData, type AgentHost } from "./data-directory.ts";
import { presetNamed, PRESETS, type AcpChoice } from "./presets.ts";
import type { Access, AgentPreset, AgentSettings } from "./presets/preset.ts";

/** How to start an agent, and how to read what it says. */
export interface AgentLaunch extends Pick<
  AgentPreset,
  "title" | "login" | "noticesNoLogin" | "sessionMeta" | "instructions" | "hidden" | "meter" | "outOfCreditCodes"
> {
  launch: Omit<Launch, "directory">;
}

export const UNKNOWN_AGENT = { title: "The agent", login: "use the agent's own command on the node's machine" };

/** An owner's command may start any of the known agents. */
function ofEveryPreset(pick: (preset: AgentPreset) => string[] | undefined): string[] {
  return [...new Set(Object.values(PRESETS).flatMap((preset) => pick(preset) ?? []))];
}

/** Returns the variable that names the file. */
async function writeFileDefaults(
  node: AgentHost,
  { program, fileDefaults }: AgentPreset,
): Promise<Record<string, string>> {
  if (!fileDefaults) return {};
  const path = join(node.directory, `${program}-defaults.json`);
  await writeSmallFile(path, fileDefaults.settings);
  return { [fileDefaults.variable]: path };
}

function variablesOf({ env = {}, jsonEnv = {} }: AgentSettings, owners: Environment): [string, string][] {
  const merged = Object.entries(jsonEnv).map(([name, keys]): [string, string] => {
    try {
      return [name, JSON.stringify({ ...JSON.parse(owners[name] || "{}"), ...keys })];
    } catch {
      throw new TaskError(`${name} is not plain JSON. Correct it, and start the node again.`, { code: "launch" });
    }
  });
  return [...Object.entries(env), ...merged];
}

export async function agentLaunch(node: AgentHost, choice: AcpChoice, access: Access): Promise<AgentLaunch> {
  if ("acp" in choice) {
    return {
      ...UNKNOWN_AGENT,
      noticesNoLogin: false,
      instructions: {
        files: ofEveryPreset(({ instructions }) => instructions.files),
        folders: ofEveryPreset(({ instructions }) => instructions.folders),
      },
      hidden: {
        inTurn: ofEveryPreset(({ hidden }) => hidden.inTurn),
        untilOpen: ofEveryPreset(({ hidden }) => hidden.untilOpen),
      },
      meter: "acp",
      launch: { phase: "agent", command: choice.acp, env: UNATTENDED },
    };
  }
  const preset = presetNamed(choice.preset);
  const { home, directory, given } = await pinData(node, preset);
  // Claude Code, for one, looks elsewhere for its login once the variable is set, even to its default.
  const place = { HOME: home, ...(given && { [preset.data.variable]: directory }) };
  const placeText = Object.entries(place).map((entry) => entry.join("="));
  const layers = [preset, preset.access[access], choice.model ? preset.model(choice.model) : {}];
  const defaults = Object.entries({ ...preset.envDefaults, ...(await writeFileDefaults(node, preset)) }).filter(
    ([name]) => !node.launcher.environment[name],
  );
  const env = Object.fromEntries([
    ...defaults,
    ...layers.flatMap((layer) => variablesOf(layer, node.launcher.environment)),
  ]);
  return {
    ...preset,
    login: `${preset.login} (it runs on ${node.nodeId} with ${placeText.join(" and ")})`,
    sessionMeta: layers.findLast((layer) => layer.sessionMeta)?.sessionMeta,
    launch: {
      phase: "agent",
      command: [preset.program, ...layers.flatMap((layer) => layer.args ?? [])],
      env: { ...UNATTENDED, ...env, ...place },
      writable: [join(directory, preset.data.inside ?? "")],
    },
  };
}
