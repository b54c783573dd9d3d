// An agent that is any command: the prompt on its stdin, the answer on its stdout.
import { TaskError } from "../../protocol/errors.ts";
import { accountFailure } from "../acp/account.ts";
import { UNKNOWN_AGENT } from "../acp/launch.ts";
import { DEFAULT_TIMEOUT_MS, type TurnLimits } from "../acp/limits.ts";
import { ANSWER_CHARS } from "../acp/transcript.ts";
import { classOfExit, textSink, timedOut, UNATTENDED } from "../runtime/command.ts";
import type { Workspace } from "../runtime/git/workspace.ts";
import { OutputLog } from "../runtime/output-log.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { troubleInLastWords } from "./last-words.ts";

/** Longer than for ACP, since many such commands print nothing until they are done. */
const DEFAULT_IDLE_MS = 30 * 60_000;

export async function commandTurn(
  task: TaskContext,
  { directory }: Workspace,
  command: string,
  { idleMs = DEFAULT_IDLE_MS, timeoutMs = DEFAULT_TIMEOUT_MS }: TurnLimits,
  prompt: string,
): Promise<string> {
  const answer = new OutputLog(ANSWER_CHARS);
  const stdout = textSink((text) => answer.append(text));
  const { exitCode, excerpt, endedBy } = await task.run({
    phase: "agent",
    command,
    directory,
    env: UNATTENDED,
    input: prompt,
    stdout,
    idleMs,
    timeoutMs,
  });
  if (endedBy === "idle") throw timedOut("The agent was silent", idleMs);
  if (endedBy === "timeout") throw timedOut("The agent worked", timeoutMs);
  if (exitCode === 0) return answer.text().trim();
  const blame = troubleInLastWords(excerpt);
  if (blame) throw accountFailure(blame.trouble, UNKNOWN_AGENT, blame.said);
  throw new TaskError(
    `The agent's command exited with code ${exitCode}. Check that it works on ${task.node.nodeId}.\n${excerpt}`.trim(),
    { code: "agent_exit", class: classOfExit(exitCode) },
  );
}
