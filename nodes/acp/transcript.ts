import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
  ToolKind,
} from "@agentclientprotocol/sdk";
import { clip, headline } from "../../common/text.ts";
import { OutputLog } from "../runtime/output-log.ts";
import type { TaskContext } from "../runtime/task-context.ts";
import { choosePermission } from "./permissions.ts";
import type { Access } from "./presets/preset.ts";

export const ANSWER_CHARS = 256 * 1024;
const TOOL_ERROR_CHARS = 1000;

interface Tool {
  title: string;
  kind: ToolKind;
  isAnnounced: boolean;
  isRunning: boolean;
}

/** Follows one turn: shows it to people as it goes, and keeps what its end is judged by. */
export class Transcript {
  /** The last tool call that Spokes did not allow. */
  rejected?: string;
  /** The last edit that did not go through, and why. */
  failedEdit?: string;
  private readonly tools = new Map<string, Tool>();
  private message = new OutputLog(ANSWER_CHARS);
  private isMessageOver = false;
  private isLineOpen = false;

  constructor(
    private readonly task: Pick<TaskContext, "write" | "progress">,
    private readonly access: Access,
  ) {}

  /** The agent's last message. Those before a tool call only say what it is about to do. */
  get answer(): string {
    return this.message.text().trim();
  }

  get isToolRunning(): boolean {
    return [...this.tools.values()].some((tool) => tool.isRunning);
  }

  follow(update: SessionUpdate): void {
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") this.followTool(update);
    else if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      this.followText(update.content.text);
  }

  permit({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const tool = this.followTool(toolCall);
    const option = choosePermission(this.access, tool.kind, options);
    if (option?.kind !== "allow_once") {
      this.rejected = tool.title;
      tool.isRunning = false;
      this.writeLine(`  not allowed: ${tool.title}`);
    }
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }

  private followText(text: string): void {
    if (this.isMessageOver && text.trim() !== "") {
      this.message = new OutputLog(ANSWER_CHARS);
      this.isMessageOver = false;
    }
    this.message.append(text);
    this.task.write(text);
    this.isLineOpen = !text.endsWith("\n");
  }

  private followTool({ toolCallId, title, kind, status, rawInput, content }: ToolCallUpdate): Tool {
    let tool = this.tools.get(toolCallId);
    if (!tool) {
      this.tools.set(toolCallId, (tool = { title: "a tool", kind: "other", isAnnounced: false, isRunning: true }));
      this.isMessageOver = true;
    }
    tool.title = title ? headline(title, 120) : tool.title;
    tool.kind = kind ?? tool.kind;
    if (tool.isRunning && (status === "completed" || status === "failed")) {
      tool.isRunning = false;
      // The text that led up to a call can arrive after the call has begun.
      this.isMessageOver = true;
    }
    // CodeBuddy names a call before the model has given its arguments, and again with them.
    const isNamed = title && JSON.stringify(rawInput) !== "{}";
    if (!tool.isAnnounced && (isNamed || !tool.isRunning)) {
      tool.isAnnounced = true;
      this.task.progress(tool.title);
      this.writeLine(`> ${tool.title}`);
    }
    if (status === "failed") {
      const cause = clip(textOf(content), TOOL_ERROR_CHARS) || "failed";
      this.writeLine(`  ${tool.title}: ${cause}`);
      if (tool.kind === "edit") this.failedEdit = `${tool.title}: ${cause}`;
    }
    return tool;
  }

  private writeLine(line: string): void {
    this.task.write(`${this.isLineOpen ? "\n" : ""}${line}\n`);
    this.isLineOpen = false;
  }
}

function textOf(content: ToolCallUpdate["content"]): string {
  return (content ?? [])
    .flatMap((part) => (part.type === "content" && part.content.type === "text" ? part.content.text : []))
    .join("\n");
}
