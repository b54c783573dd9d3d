import { join } from "node:path";
import { openDatabase, type Database, type Statement } from "../../common/sqlite.ts";
import { BlobFiles } from "./blob-files.ts";
import { MIGRATIONS } from "./sqlite-migrations.ts";
import type { Blob, ChainHead, EventQuery, EventRow, Row, RowQuery, Store } from "./store.ts";

const inList = (column: string): string =>
  `SELECT body FROM json_each(@values) AS wanted CROSS JOIN records ON namespace = @namespace AND records.${column} = wanted.value`;

const READS: Record<RowQuery["by"], string> = {
  id: inList("id"),
  key: inList("key"),
  root: inList("root_id"),
  live: "SELECT body FROM records INDEXED BY live_records WHERE namespace = @namespace AND live",
  top_runs: `SELECT body FROM records INDEXED BY top_runs
    WHERE namespace = @namespace AND root_id IS NULL AND id GLOB 'r_*' AND id < @before ORDER BY id DESC LIMIT @limit`,
};

const EVENT_FILTERS = {
  rootId: "root_id = @rootId",
  partId: "@partId IN (body ->> 'task_id', body ->> 'item_id')",
  nodeId: "node_id = @nodeId",
  level: "level >= @level",
};

export class SqliteStore implements Store {
  private readonly database: Database;
  private readonly blobs: BlobFiles;
  private readonly statements = new Map<string, Statement>();
  private readonly transact: (work: () => void) => void;

  constructor(directory: string) {
    const inUse = `Another hub is running on ${directory}. Use that one, or set another SPOKES_HOME.`;
    this.database = openDatabase(join(directory, "store.db"), MIGRATIONS, inUse);
    this.transact = this.database.transaction((work: () => void) => work());
    this.blobs = new BlobFiles(directory);
  }

  async claim(namespace: string): Promise<{ epoch: number; head?: ChainHead }> {
    const bump = "INSERT INTO namespaces VALUES (?, 1) ON CONFLICT DO UPDATE SET epoch = epoch + 1";
    this.prepare(bump).run(namespace);
    const [newest] = await this.events(namespace, {
      after: 0,
      until: Number.MAX_SAFE_INTEGER,
      limit: 1,
      newestFirst: true,
    });
    return { epoch: this.epochOf(namespace), head: newest && { seq: newest.seq, hash: newest.hash } };
  }

  async commit(namespace: string, epoch: number, rows: Row[], events: EventRow[]): Promise<void> {
    const putRow = this.prepare(
      "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (namespace, id) DO UPDATE SET live = excluded.live, body = excluded.body",
    );
    const putEvent = this.prepare("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, unhex(?), unhex(?))");
    this.transact(() => {
      if (this.epochOf(namespace) !== epoch) throw new Error(`Epoch ${epoch} no longer owns namespace "${namespace}".`);
      for (const { id, key, rootId, live, body } of rows) putRow.run(namespace, id, key, rootId, Number(live), body);
      for (const { seq, rootId, nodeId, level, body, digest, hash } of events) {
        putEvent.run(namespace, seq, rootId, nodeId, level, body, digest, hash);
      }
    });
  }

  async read(namespace: string, query: RowQuery): Promise<string[]> {
    const values = "values" in query ? JSON.stringify([...new Set(query.values)]) : null;
    const before = ("before" in query && query.before) || "s";
    return this.prepare(READS[query.by])
      .pluck()
      .all({ ...query, namespace, values, before }) as string[];
  }

  async events(namespace: string, query: EventQuery): ReturnType<Store["events"]> {
    const filters = Object.entries(EVENT_FILTERS).filter(([name]) => query[name as keyof EventQuery] !== undefined);
    const sql = `SELECT seq, body, lower(hex(hash)) AS hash, lower(hex(digest)) AS digest
      FROM events ${query.rootId === undefined ? "" : "INDEXED BY events_by_root"}
      WHERE namespace = @namespace AND seq > @after AND seq <= @until ${filters.map(([, test]) => `AND ${test}`).join(" ")}
      ORDER BY seq ${query.newestFirst ? "DESC" : ""} LIMIT @limit`;
    return this.prepare(sql).all({ ...query, namespace }) as EventRow[];
  }

  putBlob(namespace: string, hash: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    return this.blobs.put(namespace, hash, content);
  }

  getBlob(namespace: string, hash: string): Promise<Blob | undefined> {
    return this.blobs.get(namespace, hash);
  }

  async close(): Promise<void> {
    this.database.close();
  }

  private epochOf(namespace: string): number {
    return this.prepare("SELECT epoch FROM namespaces WHERE name = ?").pluck().get(namespace) as number;
  }

  private prepare(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.database.prepare(sql)));
    return statement;
  }
}
