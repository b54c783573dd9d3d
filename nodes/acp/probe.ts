// Whether an agent starts and has a login, found out with no hub and no model call.
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { withTemporaryFolder } from "../runtime/git/folders.ts";
import { Launcher, type Environment } from "../runtime/launcher.ts";
import { AgentProcess } from "./agent-process.ts";
import { agentLaunch } from "./launch.ts";
import { checkAgent, type AcpChoice } from "./presets.ts";

const DEFAULT_TIMEOUT_MS = 60_000;

export interface ProbeOptions {
  env?: Environment;
  timeoutMs?: number;
}

/** The message says what was found and, where something is wrong, the remedy. */
export async function probeAgent(
  choice: AcpChoice,
  { env = process.env, timeoutMs = DEFAULT_TIMEOUT_MS }: ProbeOptions = {},
): Promise<{ ok: boolean; message: string }> {
  return withTemporaryFolder(async (directory) => {
    const launcher = new Launcher(directory, undefined, env);
    try {
      checkAgent(choice, env.PATH);
      return { ok: true, message: await openConversation(launcher, directory, choice, timeoutMs) };
    } catch (error) {
      return { ok: false, message: messageOf(error) };
    } finally {
      await launcher.stopAll();
    }
  });
}

async function openConversation(
  launcher: Launcher,
  directory: string,
  choice: AcpChoice,
  timeoutMs: number,
): Promise<string> {
  const host = { nodeId: "this machine", directory, launcher, log: { info: () => {} } };
  const agent = await agentLaunch(host, choice, "read");
  const work = join(directory, "work");
  await mkdir(work);
  const process = new AgentProcess(launcher, agent, work);
  const deadline = AbortSignal.timeout(timeoutMs);
  deadline.addEventListener("abort", () => void process.stop());
  await process.open().catch((error: unknown) => {
    if (!deadline.aborted) throw error;
    throw new Error(
      `${agent.title} opened no conversation in ${timeoutMs / 1000} s. Run it by hand to see what it waits for. To log in, ${agent.login}.`,
    );
  });
  const isLoggedIn = agent.noticesNoLogin || (await process.isLoggedIn());
  if (isLoggedIn === false) throw new Error(`${agent.title} is not logged in. To log in, ${agent.login}.`);
  return isLoggedIn
    ? `${agent.title} starts and has a login. Whether its model accepts that login shows only at the first task.`
    : `${agent.title} starts. Whether it is logged in shows only at the first task. To log in, ${agent.login}.`;
}
