import { sha256 } from "./core/digest.ts";
import type { PendingEvent } from "./core/state.ts";
import type { ChainHead, EventRow } from "./store/store.ts";

export const EMPTY_CHAIN: ChainHead = { seq: 0, hash: "0".repeat(64) };

/** The link covers the body's digest, not the body, so that a body can one day be dropped and the chain still hold. */
export function chainEvents(head: ChainHead, events: PendingEvent[]): EventRow[] {
  let { seq, hash } = head;
  return events.map(({ rootId, body: event }) => {
    const body = JSON.stringify(event);
    const digest = sha256(body);
    hash = sha256(hash + digest);
    return { seq: ++seq, hash, digest, body, rootId, nodeId: event.node_id, level: event.level };
  });
}
