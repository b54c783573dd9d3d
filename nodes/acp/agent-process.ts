import { ReadableStream } from "node:stream/web";
import { setImmediate } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import type { Usage } from "../../protocol/values.ts";
import type { Child, Launcher } from "../runtime/launcher.ts";
import { OutputLog } from "../runtime/output-log.ts";
import { exitFailure, requestFailure } from "./failures.ts";
import type { AgentLaunch } from "./launch.ts";
import { ConversationMeters, turnUsage } from "./meters.ts";
import { UnreportedErrorWatch } from "./unreported-error.ts";

const STDERR_CHARS = 4000;
/** An agent keeps every conversation in memory. */
const MOST_CONVERSATIONS = 50;

export interface Conversation {
  id: string;
  /** The agent is known to have its earlier turns in mind. */
  isRemembered: boolean;
}

export interface TurnListener {
  update(update: acp.SessionUpdate): void;
  usage(usage: Usage): void;
  permit(request: acp.RequestPermissionRequest): acp.RequestPermissionResponse;
}

/**
 * One running ACP agent. It works in the directory where it started, whatever a conversation's `cwd` says,
 * and takes one call at a time: the mutex of that directory's slot sees to it.
 */
export class AgentProcess {
  private readonly child: Child;
  private readonly connection: acp.ClientConnection;
  private readonly stderr = new OutputLog(STDERR_CHARS);
  /** The conversations that have had a turn in this process. */
  private readonly prompted = new Set<string>();
  private greeting?: acp.InitializeResponse;
  private conversation?: string;
  private listener?: TurnListener;
  private unreported = new UnreportedErrorWatch();

  constructor(
    launcher: Launcher,
    private readonly agent: AgentLaunch,
    private readonly directory: string,
    private readonly meters: ConversationMeters = new ConversationMeters(),
  ) {
    const child = (this.child = launcher.start({ ...agent.launch, directory }));
    child.stderr.setEncoding("utf8").on("data", (text: string) => this.stderr.append(text));
    const input = new WritableStream<Uint8Array>({ write: (bytes) => void child.stdin.write(bytes) });
    this.connection = acp
      .client({ name: "spokes" })
      .onNotification("session/update", ({ params }) => this.receive(params))
      .onRequest(
        "session/request_permission",
        ({ params }) => this.listener?.permit(params) ?? { outcome: { outcome: "cancelled" } },
      )
      .connect(acp.ndJsonStream(input, ReadableStream.from(child.stdout)));
    void Promise.allSettled([child.exited]).then(() => this.connection.close());
  }

  get isReusable(): boolean {
    return !this.connection.signal.aborted && this.prompted.size < MOST_CONVERSATIONS;
  }

  /** Goes back to `wanted` if it can, and otherwise begins a conversation. */
  async open(wanted?: string): Promise<Conversation> {
    this.greeting ??= await this.request("initialize", {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    if (wanted !== this.conversation) await this.closeConversation();
    // A load proves nothing: it succeeds for a conversation that the agent has never heard of.
    const wasHeldHere = wanted !== undefined && this.prompted.has(wanted);
    const place = { cwd: this.directory, mcpServers: [], _meta: this.agent.sessionMeta };
    const isBack =
      wanted !== undefined && (wanted === this.conversation || (await this.load({ ...place, sessionId: wanted })));
    this.conversation = isBack ? wanted : (await this.request("session/new", place)).sessionId;
    return { id: this.conversation, isRemembered: isBack && wasHeldHere };
  }

  /** Undefined where the agent cannot be asked. A conversation must have been opened. */
  async isLoggedIn(): Promise<boolean | undefined> {
    if (!this.greeting?.agentCapabilities?.auth?.status) return undefined;
    const status = await this.request("auth/status", {}).catch(() => undefined);
    return status?.state === "authenticated" || (status?.state === "unauthenticated" ? false : undefined);
  }

  /** Whatever the agent starts during the turn is killed at its end. */
  async prompt(sessionId: string, text: string, listener: TurnListener): Promise<acp.PromptResponse> {
    const killLeftovers = this.child.watchDescendants();
    this.prompted.add(sessionId);
    this.listener = listener;
    this.unreported = new UnreportedErrorWatch();
    try {
      const response = await this.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
      const tokens = this.agent.meter === "acp" && turnUsage(response);
      if (tokens) listener.usage(tokens);
      const { error } = this.unreported;
      if (error) throw requestFailure(this.agent, error);
      return response;
    } finally {
      this.listener = undefined;
      killLeftovers();
    }
  }

  /** By signal, since an agent may outlive its closed stdin. A call in progress fails. */
  stop(): Promise<void> {
    this.connection.close();
    return this.child.stop();
  }

  /** Claude Code keeps a process running for each conversation that is open. */
  private async closeConversation(): Promise<void> {
    const sessionId = this.conversation;
    if (sessionId === undefined || !this.greeting?.agentCapabilities?.sessionCapabilities?.close) return;
    await Promise.allSettled([this.request("session/close", { sessionId })]);
  }

  /** Prompting an older conversation without this hangs CodeBuddy. */
  private async load(request: acp.LoadSessionRequest): Promise<boolean> {
    if (!this.greeting?.agentCapabilities?.loadSession) return false;
    const [loading] = await Promise.allSettled([this.request("session/load", request)]);
    return loading.status === "fulfilled";
  }

  /** Outside a turn there is no listener, so history that is replayed is neither shown nor charged again. */
  private receive({ sessionId, update }: acp.SessionNotification): void {
    const usage = this.meters.of(sessionId, this.agent.meter)(update);
    if (sessionId !== this.conversation) return;
    if (Object.keys(usage).length > 0) this.listener?.usage(usage);
    this.unreported.follow(update);
    this.listener?.update(update);
  }

  private async request<Method extends acp.AgentRequestMethod>(
    method: Method,
    params: acp.AgentRequestParamsByMethod[Method],
  ): Promise<acp.AgentRequestResponsesByMethod[Method]> {
    try {
      // The SDK can settle a request before it has handled the updates that came just ahead of the answer.
      return await this.connection.agent.request(method, params).finally(() => setImmediate());
    } catch (error) {
      if (error instanceof acp.RequestError && !this.connection.signal.aborted) throw requestFailure(this.agent, error);
      await this.stop();
      throw exitFailure(this.agent.title, await this.child.exited, this.greeting !== undefined, this.stderr.text());
    }
  }
}
