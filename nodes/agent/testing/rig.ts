import { readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { SCRIPTED_MODEL, scriptedCodeBuddyEnvironment } from "../../../scripts/scripted/codebuddy.ts";
import { startScriptedModel } from "../../../scripts/scripted/model.ts";
import { scriptedQwenEnvironment } from "../../../scripts/scripted/qwen.ts";
import { network } from "../../../tests/support/network.ts";
import { repository } from "../../../tests/support/repository.ts";
import { scratch } from "../../../tests/support/scratch.ts";
import { agentCapabilities } from "../agent.ts";

export const NODE_ID = "coder";

/** A hub, a repository of `files` and one agent node. */
export async function agentRig(agent, { files, env, slots, ...limits } = {}) {
  const net = await network();
  const directory = repository(files);
  const repo = await net.send(directory);
  const start = (nodeEnv = env) =>
    net.node(agentCapabilities({ agent, ...limits }), { id: NODE_ID, env: nodeEnv, slots });
  const submit = (input, capability = "generate_code") =>
    net.hub.submit(capability, { repo, ...input }, { max_attempts: 1 });
  const attempt = async (input, capability?) => net.hub.wait((await submit(input, capability)).id);
  const code = (input) => net.hub.call("generate_code", { repo, ...input }, { max_attempts: 1 });
  return {
    ...net,
    directory,
    repo,
    start,
    running: await start(),
    submit,
    attempt,
    code,
    review: (input) => net.hub.call("review_code", { repo, ...input }, { max_attempts: 1 }),
    /** The round after `earlier`, which is an output of `code`. */
    fix: (earlier, { feedback = "2 is not 3", ...input }) =>
      code({
        repo: { id: repo.id, commit: earlier.commit },
        fix: { since: repo.commit, feedback, conversation: earlier.conversation },
        ...input,
      }),
  };
}

export async function scriptedModel(script) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  return model;
}

async function realAgentRig(environment, script, { agent, ...options }) {
  const model = await scriptedModel(script);
  const env = { ...environment(scratch(), model.url), ...options.env };
  return { ...(await agentRig(agent, { ...options, env })), model, env };
}

/** An `agentRig` with the real CodeBuddy, on a scripted model. */
export function codeBuddyRig(script, options = {}) {
  const agent = { preset: "codebuddy", model: SCRIPTED_MODEL };
  return realAgentRig(scriptedCodeBuddyEnvironment, script, { agent, ...options });
}

/** An `agentRig` with the real Qwen Code, on a scripted model. */
export function qwenRig(script, options = {}) {
  return realAgentRig(scriptedQwenEnvironment, script, { agent: { preset: "qwen" }, ...options });
}

/** The first line of the task in a request's prompt. */
export function taskOf(request) {
  return /Task:\n(.*)/.exec(request.prompt)?.[1];
}

/** A process that was killed may stay a zombie where nothing reaps orphans. */
export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== "linux" || !readFileSync(`/proc/${Number(pid)}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

/** A rate limit or a lost login does not end the task, so this looks at the attempt. */
export async function firstError(rig, task = "go") {
  const { id } = await rig.submit({ task });
  const error = async () => (await rig.hub.get(id)).attempts[0]?.error;
  await expect.poll(error).toBeDefined();
  return error();
}
