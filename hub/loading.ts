// Between the core's records and the store's rows.
import { isLive, isUnit, rootIdOf, type StoredRecord } from "./core/records.ts";
import type { Row, RowQuery, Store } from "./store/store.ts";

export function toRow(record: StoredRecord): Row {
  const unit = isUnit(record) ? record : undefined;
  return { id: record.id, key: unit?.key, rootId: unit?.root_id, live: isLive(record), body: JSON.stringify(record) };
}

export async function readRecords(store: Store, namespace: string, ...queries: RowQuery[]): Promise<StoredRecord[]> {
  const needed = queries.filter((query) => !("values" in query) || query.values.length > 0);
  const bodies = await Promise.all(needed.map((query) => store.read(namespace, query)));
  return bodies.flat().map((body) => JSON.parse(body) as StoredRecord);
}

/** The matching records, and the whole tree of each task or run among them. */
export async function readTrees(store: Store, namespace: string, ...queries: RowQuery[]): Promise<StoredRecord[]> {
  const found = await readRecords(store, namespace, ...queries);
  const units = found.filter(isUnit);
  const below: RowQuery = { by: "root", values: units.map(rootIdOf) };
  const tops: RowQuery = { by: "id", values: units.flatMap(({ root_id }) => root_id ?? []) };
  return [...found, ...(await readRecords(store, namespace, below, tops))];
}
