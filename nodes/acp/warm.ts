// One process stays running in each slot, for as long as nothing that it read at its start has changed.
import type { Workspace } from "../runtime/git/workspace.ts";
import type { Launcher } from "../runtime/launcher.ts";
import { AgentProcess } from "./agent-process.ts";
import { instructionsDigest } from "./instructions.ts";
import type { AgentLaunch } from "./launch.ts";
import { ConversationMeters } from "./meters.ts";

const warm = new WeakMap<Workspace, { process: AgentProcess; startedWith: string }>();
const metersOf = new WeakMap<Workspace, ConversationMeters>();

export async function warmProcess(launcher: Launcher, workspace: Workspace, agent: AgentLaunch): Promise<AgentProcess> {
  const startedWith = await stopIfStale(workspace, agent);
  const meters = metersOf.get(workspace) ?? new ConversationMeters();
  metersOf.set(workspace, meters);
  const process = warm.get(workspace)?.process ?? new AgentProcess(launcher, agent, workspace.directory, meters);
  warm.set(workspace, { process, startedWith });
  return process;
}

/** Returns all that a process started now would depend on. */
export async function stopIfStale(workspace: Workspace, agent: AgentLaunch): Promise<string> {
  const instructions = await instructionsDigest(workspace.directory, agent.instructions);
  const now = JSON.stringify([agent.launch, agent.sessionMeta, workspace.current?.mirror.repoId, instructions]);
  const kept = warm.get(workspace);
  if (kept && (kept.startedWith !== now || !kept.process.isReusable)) await stopWarmProcess(workspace);
  return now;
}

export async function stopWarmProcess(workspace: Workspace): Promise<void> {
  const kept = warm.get(workspace);
  warm.delete(workspace);
  await kept?.process.stop();
}
