import { setTimeout as pause } from "node:timers/promises";
import type { Link } from "../../protocol/connection.ts";
import { SpokesError } from "../../protocol/errors.ts";
import type { HubHttp } from "../../protocol/http.ts";

export type Blobs = Pick<HubHttp, "putText" | "putFile" | "getText" | "getFile">;

/** Both ways to the hub. */
export interface Remote {
  link: Link;
  blobs: Blobs;
}

/** Repeats `attempt` for as long as the hub is away. */
export async function untilReachable<Value>(
  attempt: () => Promise<Value>,
  signal?: AbortSignal,
  onAway?: (error: SpokesError) => void,
): Promise<Value> {
  for (let pauseMs = 100; ; pauseMs = Math.min(2 * pauseMs, 2000)) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof SpokesError) || error.code !== "unreachable") throw error;
      if (pauseMs === 100) onAway?.(error);
      await pause(pauseMs, undefined, { signal });
    }
  }
}

/** Blobs that wait for the hub, as requests on the link do. */
export function patientBlobs(blobs: Blobs, signal: AbortSignal): Blobs {
  return {
    putText: (text) => untilReachable(() => blobs.putText(text), signal),
    putFile: (path) => untilReachable(() => blobs.putFile(path), signal),
    getText: (hash) => untilReachable(() => blobs.getText(hash), signal),
    getFile: (hash, path) => untilReachable(() => blobs.getFile(hash, path), signal),
  };
}
