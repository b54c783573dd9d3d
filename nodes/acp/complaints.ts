import { RequestError, type SessionUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";

const codexStatus = z.object({ codex: z.object({ threadStatus: z.object({ type: z.string() }) }) });

/** What an agent says of an error during a turn, and leaves out of the turn's result. */
export class Complaints {
  /** Gemini CLI quotes the model's error, with its reset time, only while it retries. */
  lastRetry = "";
  private isBroken = false;
  private lastText = "";

  follow(update: SessionUpdate): void {
    if (update.sessionUpdate === "session_info_update") {
      const status = codexStatus.safeParse(update._meta).data?.codex.threadStatus.type;
      if (status) this.isBroken = status === "systemError";
    } else if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.lastText = update.content.text;
    } else if (update.sessionUpdate === "agent_thought_chunk" && update.content.type === "text") {
      this.lastRetry = /^\[Retry [\d/]+\] (.*) Retrying in/s.exec(update.content.text)?.[1] ?? "";
    }
  }

  /** Codex ends a failed turn like a good one, with the error as its last words. */
  get unreportedError(): RequestError | undefined {
    return this.isBroken ? RequestError.internalError({ details: this.lastText.trim() }) : undefined;
  }
}
