import type { Workspace } from "../runtime/git/workspace.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import type { AgentProcess, Conversation, TurnListener } from "./agent-process.ts";
import { stopFailure } from "./failures.ts";
import { withSettingsHidden } from "./hiding.ts";
import { agentLaunch, type AgentLaunch } from "./launch.ts";
import { Deadlines, type TurnLimits } from "./limits.ts";
import type { AcpChoice } from "./presets.ts";
import type { Access } from "./presets/preset.ts";
import { Transcript } from "./transcript.ts";
import { stopIfStale, warmProcess } from "./warm.ts";

const READ_ONLY_REMINDER = "You may only read files here. Give your whole answer now, from what you can read.";

export interface AcpOptions extends TurnLimits {
  agent: AcpChoice;
}

export interface Turn {
  access: Access;
  /** `isRemembered`: the agent is known to have `conversation` in mind. */
  prompt(isRemembered: boolean): string | Promise<string>;
  /** An earlier conversation of this slot to go back to. */
  conversation?: string;
}

export interface TurnResult {
  answer: string;
  conversation?: string;
  /** The last edit that did not go through, and why. */
  failedEdit?: string;
}

/** One prompt and its answer, from the agent of a workspace that is lent to the task and checked out. */
export async function acpTurn(
  task: TaskContext,
  workspace: Workspace,
  options: AcpOptions,
  turn: Turn,
): Promise<TurnResult> {
  const agent = await agentLaunch(task.node, options.agent, turn.access);
  return withSettingsHidden(workspace, agent, async (onOpen) => {
    const process = await warmProcess(task.node.launcher, workspace, agent);
    const result = await withinLimits(task, process, options, async (deadlines) => {
      const conversation = await process.open(turn.conversation);
      await onOpen();
      return converse(task, process, agent, conversation, turn, deadlines);
    });
    // It may have read instructions that it wrote itself, and that the next checkout takes back.
    await stopIfStale(workspace, agent);
    return result;
  });
}

async function withinLimits(
  task: TaskContext,
  process: AgentProcess,
  limits: TurnLimits,
  work: (deadlines: Deadlines) => Promise<TurnResult>,
): Promise<TurnResult> {
  const deadlines = new Deadlines(limits);
  const signal = AbortSignal.any([task.signal, deadlines.signal]);
  const stop = (): void => void process.stop();
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    return await work(deadlines);
  } catch (error) {
    // After a turn that went wrong, an agent may still be at work, or take the next prompt as cancelled too.
    await process.stop();
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener("abort", stop);
    deadlines.clear();
  }
}

async function converse(
  task: TaskContext,
  process: AgentProcess,
  { title }: AgentLaunch,
  { id, isRemembered }: Conversation,
  turn: Turn,
  deadlines: Deadlines,
): Promise<TurnResult> {
  let transcript = new Transcript(task, turn.access);
  const listener: TurnListener = {
    update(update) {
      transcript.follow(update);
      deadlines.noteActivity(transcript.isToolRunning);
    },
    usage: (usage) => task.addUsage(usage),
    permit: (request) => transcript.permit(request),
  };
  let response = await process.prompt(id, await turn.prompt(isRemembered), listener);
  // A rejection ends some agents' turn. A reader that has answered all the same has lost nothing by it.
  const isBlocked = (): boolean =>
    transcript.rejected !== undefined &&
    (turn.access === "write" || response.stopReason !== "end_turn" || transcript.answer === "");
  if (turn.access === "read" && isBlocked()) {
    transcript = new Transcript(task, turn.access);
    response = await process.prompt(id, READ_ONLY_REMINDER, listener);
  }
  const failure = stopFailure(title, response, transcript.answer, isBlocked() ? transcript.rejected : undefined);
  if (failure) throw failure;
  const note = response.stopReason === "end_turn" ? "" : `\n\n(${title} stopped early: ${response.stopReason}.)`;
  return { answer: (transcript.answer + note).trim(), conversation: id, failedEdit: transcript.failedEdit };
}
