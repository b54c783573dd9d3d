import { once } from "node:events";
import { multistream, type DestinationStream } from "pino";
import { defaultHome } from "../../common/home.ts";
import { createLogger } from "../../common/log.ts";
import { findAccess, type AccessOptions } from "../../common/profile.ts";
import type { HubAccess } from "../../protocol/address.ts";
import { Connection } from "../../protocol/connection.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { HubHttp } from "../../protocol/http.ts";
import type { Request } from "../../protocol/messages.ts";
import { prepareCapability, type Capabilities, type Offered } from "./capability.ts";
import { systemClock } from "./clock.ts";
import { Workspaces } from "./git/workspaces.ts";
import { hubDestination } from "./hub-log.ts";
import { claimIdentity, forgetToken, nodeAccess, type Identity } from "./identity.ts";
import { Launcher, type Environment, type SandboxName } from "./launcher.ts";
import { patientBlobs, untilReachable } from "./remote.ts";
import { Worker } from "./worker.ts";

export interface NodeOptions extends AccessOptions {
  capabilities: Capabilities;
  /** Defaults to a name made of `type` and the machine's. */
  id?: string;
  type?: string;
  /** How many tasks run at once. */
  slots?: number;
  labels?: Record<string, string>;
  /** Higher is more able, and dearer. Work moves up a tier after a failed round. */
  tier?: number;
  sandbox?: SandboxName;
  /** What the processes of its tasks inherit. Defaults to this process's environment. */
  env?: Environment;
  /** Also gets the node's pino lines, which always go to the hub. */
  logTo?: DestinationStream;
  /** Keep trying when the hub cannot be reached at the start. Later, a node always does. */
  waitForHub?: boolean;
}

/** Resolves once the hub has registered the node. */
export async function startNode(options: NodeOptions): Promise<RunningNode> {
  const { home = defaultHome(), type = "custom", logTo, waitForHub } = options;
  const capabilities = new Map(
    Object.entries(options.capabilities).map(([name, each]) => [name, prepareCapability(name, each)]),
  );
  const access = await findAccess({ ...options, home });
  const identity = claimIdentity(home, type, options.id);
  const reach = <Value>(attempt: () => Promise<Value>): Promise<Value> =>
    waitForHub
      ? untilReachable(attempt, undefined, ({ message }) =>
          createLogger(identity.nodeId, logTo).warn(`${message} Still trying.`),
        )
      : attempt();
  let node: RunningNode | undefined;
  try {
    node = new RunningNode(
      { ...options, type },
      identity,
      await reach(() => nodeAccess(identity, access)),
      capabilities,
    );
    await node.connect(reach);
    return node;
  } catch (error) {
    await (node ? node.close() : identity.journal.close());
    // Another home may have used this id since, which voids the saved token.
    const isStale = error instanceof SpokesError && error.code === "unauthenticated" && (await forgetToken(identity));
    if (isStale) return startNode(options);
    throw error;
  }
}

export class RunningNode {
  readonly id: string;
  /** Resolves when the node has stopped: with the cause, if the hub turned it away. */
  readonly stopped: Promise<SpokesError | undefined>;
  private readonly connection: Connection;
  private readonly worker: Worker;
  private readonly ending = new AbortController();
  private readonly registered: Promise<void>;
  private heartbeat?: NodeJS.Timeout;

  constructor(
    options: NodeOptions & { type: string },
    { nodeId, directory, journal }: Identity,
    access: HubAccess,
    capabilities: Map<string, Offered>,
  ) {
    const { type: node_type, slots = 1, labels, tier, logTo } = options;
    if (!Number.isInteger(slots) || slots < 1)
      throw new SpokesError("invalid", "`slots` must be a whole number, 1 or more.");
    this.id = nodeId;
    const link = (this.connection = new Connection(access));
    const launcher = new Launcher(directory, options.sandbox, options.env);
    const remote = { link, blobs: patientBlobs(new HubHttp(access), this.ending.signal) };
    const log = createLogger(nodeId, multistream([hubDestination(link, systemClock), ...(logTo ? [logTo] : [])]));
    const services = {
      ...remote,
      nodeId,
      directory,
      clock: systemClock,
      log,
      launcher,
      workspaces: new Workspaces(directory, remote),
    };
    const worker = (this.worker = new Worker(services, journal, capabilities, slots));
    const offers = [...capabilities.values()].map(({ offer }) => offer);
    const description = {
      node_type,
      capabilities: offers,
      slots,
      labels,
      tier,
      sandbox: launcher.sandbox,
      journal_id: journal.id,
    };
    const localLog = createLogger(nodeId, logTo);
    link.on("notice", (notice) => worker.receive(notice));
    link.on("down", () => localLog.warn("lost the hub; work goes on, and the node reconnects by itself"));
    this.registered = new Promise((resolve, reject) => {
      link.on("up", () => void this.register(description).then((isIn) => isIn && (localLog.info("online"), resolve())));
      link.on("closed", reject);
    });
    this.registered.catch(() => {});
    this.stopped = once(link, "closed").then(async ([cause]: SpokesError[]) => {
      clearInterval(this.heartbeat);
      this.ending.abort();
      worker.abortAll();
      await Promise.all([worker.settled("finished"), launcher.stopAll()]);
      await journal.close();
      return cause?.code === "closed" ? undefined : cause;
    });
    worker.recover();
  }

  /** For `startNode`. */
  async connect(reach: (attempt: () => Promise<void>) => Promise<void>): Promise<void> {
    await reach(() => this.connection.open());
    await this.registered;
  }

  /** Takes no more tasks, finishes those it has, and stops. */
  async drain(): Promise<void> {
    this.worker.isDraining = true;
    this.connection.notify("node.drain", {});
    await this.worker.settled("finished");
    await this.handIn();
    await this.connection.close();
    await this.stopped;
  }

  /** Interrupts its tasks and stops. */
  async close(): Promise<void> {
    this.worker.abortAll();
    await this.drain();
  }

  /** While the hub is away, results stay in the journal for the next start. */
  private async handIn(): Promise<void> {
    if (this.connection.isUp) await Promise.race([this.worker.settled("confirmed"), once(this.connection, "down")]);
  }

  private async register(description: Request<"node.register">): Promise<boolean> {
    const { connection, worker } = this;
    try {
      const now = { attempts: worker.attemptIds, draining: worker.isDraining, fresh: !this.heartbeat };
      const { heartbeat_ms } = await connection.request("node.register", { ...description, ...now }, { once: true });
      clearInterval(this.heartbeat);
      this.heartbeat = setInterval(() => connection.notify("node.heartbeat", {}), heartbeat_ms);
      return true;
    } catch (error) {
      if (error instanceof SpokesError && error.code !== "unreachable") await connection.close(error);
      return false;
    }
  }
}
