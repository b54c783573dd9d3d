import { RequestError, type SessionUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";

const codexStatus = z.object({ codex: z.object({ threadStatus: z.object({ type: z.string() }) }) });

/** Codex ends a failed turn like a good one. Only its status tells, and the error is its last words. */
export class UnreportedErrorWatch {
  private isBroken = false;
  private lastText = "";

  follow(update: SessionUpdate): void {
    if (update.sessionUpdate === "session_info_update") {
      const status = codexStatus.safeParse(update._meta).data?.codex.threadStatus.type;
      if (status) this.isBroken = status === "systemError";
    } else if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.lastText = update.content.text;
    }
  }

  get error(): RequestError | undefined {
    return this.isBroken ? RequestError.internalError({ details: this.lastText.trim() }) : undefined;
  }
}
