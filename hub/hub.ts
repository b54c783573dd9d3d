import { randomBytes } from "node:crypto";
import { defaultHome, privateDirectory } from "../common/home.ts";
import { createLogger, type Logger } from "../common/log.ts";
import { readProfile, writeProfile } from "../common/profile.ts";
import { SpokesError } from "../protocol/errors.ts";
import { idSequence } from "../protocol/ids.ts";
import { DEFAULT_PORT } from "../protocol/limits.ts";
import type { EventBody } from "../protocol/views.ts";
import { DEFAULT_TIMING, type Settings, type Timing } from "./core/settings.ts";
import { replaceOwnerToken } from "./core/tokens.ts";
import { listen, type Gateway } from "./gateway/server.ts";
import { localAddress, publicAddress, readSite, type SiteOptions } from "./gateway/site.ts";
import { Namespace } from "./namespace.ts";
import { SqliteStore } from "./store/sqlite.ts";
import type { Store } from "./store/store.ts";
import { builtInWorkflows } from "./workflows/built-in.ts";

export interface HubOptions extends SiteOptions {
  home?: string;
  /** 0 takes a free one. */
  port?: number;
  timing?: Partial<Timing>;
  log?: Logger;
  /** Gets each event at `info` or above once it is on disk, but for the routine ones of tasks outside runs. */
  onNotable?: (event: EventBody) => void;
  openStore?: (directory: string) => Store;
}

export interface RunningHub {
  url: string;
  port: number;
  close(): Promise<void>;
}

export async function startHub(options: HubOptions = {}): Promise<RunningHub> {
  const { home = defaultHome(), port = DEFAULT_PORT, log = createLogger("hub") } = options;
  const site = await readSite(options);
  const profile = await readProfile(home);
  if (profile?.joined) {
    throw new SpokesError(
      "conflict",
      `${home} has joined the hub at ${profile.url}. Set another SPOKES_HOME for a hub of your own.`,
    );
  }
  const directory = privateDirectory(home, "hub");
  const store = options.openStore?.(directory) ?? new SqliteStore(directory);
  let gateway: Gateway | undefined;
  let hasProfile = false;
  const settings: Settings = {
    namespace: "default",
    timing: { ...DEFAULT_TIMING, ...options.timing },
    workflows: builtInWorkflows(),
    publicUrl: () => publicAddress(site, gateway?.port ?? port),
    random: Math.random,
    newId: idSequence(),
    newSecret: () => randomBytes(24).toString("hex"),
  };
  const namespace = new Namespace(store, settings, log);
  const close = async (): Promise<void> => {
    await namespace.close();
    await gateway?.close();
    await store.close();
  };
  try {
    await namespace.open();
    const isOwner = profile && namespace.authenticate(profile.token)?.role === "owner";
    const token = isOwner ? profile.token : await namespace.change(replaceOwnerToken);
    if (options.onNotable) forwardNotable(namespace, options.onNotable);
    gateway = await listen(site, port, new Map([[namespace.name, namespace]]), () => hasProfile && namespace.isReady);
    const url = localAddress(site, gateway.port);
    const isSelfSigned = site.certificate?.verify(site.certificate.publicKey);
    await writeProfile(home, {
      url,
      token,
      allow_plaintext: options.allowPlaintext,
      ca: isSelfSigned ? site.tls?.cert : undefined,
    });
    hasProfile = true;
    return { url, port: gateway.port, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function forwardNotable(namespace: Namespace, listener: (event: EventBody) => void): void {
  namespace.on("committed", (rows) => {
    for (const { level, rootId, body } of rows) {
      const isPlainTask = rootId?.startsWith("t_") && level < 40;
      if (level >= 30 && !isPlainTask) listener(JSON.parse(body) as EventBody);
    }
  });
}
