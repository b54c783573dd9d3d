// Reading what has happened. It comes straight from the store, and never holds up the writer.
import { once } from "node:events";
import type { Payload, Reply } from "../protocol/messages.ts";
import { LEVELS, type EventBody } from "../protocol/views.ts";
import { isUnit, rootIdOf } from "./core/records.ts";
import { noSuchUnit } from "./core/state.ts";
import { readRecords } from "./loading.ts";
import type { Namespace } from "./namespace.ts";
import type { EventQuery } from "./store/store.ts";

const PAGE_EVENTS = 1000;
/** Only a filter by run or task has an index. Any other looks at this many events in one go. */
const SCAN_EVENTS = 50_000;

type Filter = Pick<EventQuery, "rootId" | "partId" | "nodeId" | "level">;

export async function readEvents(
  namespace: Namespace,
  request: Payload<"events.read">,
  signal: AbortSignal,
): Promise<Reply<"events.read">> {
  const filter = { ...(await placeOf(namespace, request.id)), nodeId: request.node, level: LEVELS[request.level] };
  let after = Math.max(request.after, await startOfTail(namespace, filter, request.tail));
  for (;;) {
    const newest = namespace.head.seq;
    const until = filter.rootId === undefined ? Math.min(newest, after + SCAN_EVENTS) : newest;
    const rows = await namespace.store.events(namespace.name, { ...filter, after, until, limit: PAGE_EVENTS });
    after = rows.length === PAGE_EVENTS ? rows.at(-1)!.seq : Math.max(after, until);
    if (rows.length > 0 || after < newest || !request.wait) {
      const events = rows.map(({ seq, body, hash }) => ({ seq, ...(JSON.parse(body) as EventBody), hash }));
      return { events, cursor: after, more: after < newest };
    }
    if (namespace.head.seq <= after) await once(namespace, "committed", { signal });
  }
}

async function placeOf({ store, name }: Namespace, id?: string): Promise<Filter> {
  if (id === undefined) return {};
  const [unit] = (await readRecords(store, name, { by: "id", values: [id] })).filter(isUnit);
  if (!unit) throw noSuchUnit(id);
  return { rootId: rootIdOf(unit), partId: unit.root_id && id };
}

async function startOfTail({ store, name, head }: Namespace, filter: Filter, tail?: number): Promise<number> {
  if (tail === undefined) return 0;
  const newest = await store.events(name, { ...filter, after: 0, until: head.seq, limit: tail, newestFirst: true });
  return (newest.at(-1)?.seq ?? head.seq + 1) - 1;
}
