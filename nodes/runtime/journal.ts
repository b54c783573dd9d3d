import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { nanoid } from "nanoid";
import { openDatabase, type Database } from "../../common/sqlite.ts";
import type { Request } from "../../protocol/messages.ts";

/** All that a node has to say of an attempt. The log is still text: the hub may be away. */
export type Outcome = Omit<Request<"attempt.result">, "attempt_id" | "log"> & { logText?: string };

/** The `costly` and `external` attempts that the hub has not confirmed. Each write is on disk when it resolves. */
export interface Journal {
  readonly id: string;
  /** An attempt with no outcome was running when the node stopped. */
  entries(): [attemptId: string, outcome: Outcome | null][];
  write(attemptId: string, outcome: Outcome | null): Promise<void>;
  forget(attemptId: string): Promise<void>;
}

const MIGRATIONS = [
  `CREATE TABLE journal (id TEXT NOT NULL) STRICT;
   CREATE TABLE attempts (id TEXT PRIMARY KEY, outcome TEXT NOT NULL) STRICT;`,
];

/** Its lock is also what keeps two processes from being the same node. */
export class SqliteJournal implements Journal {
  readonly id: string;
  private readonly database: Database;
  private readonly apply: (changes: Map<string, string | undefined>) => void;
  private changes = new Map<string, string | undefined>();
  private commit?: Promise<void>;

  constructor(directory: string, nodeId: string) {
    const inUse = `A node named "${nodeId}" is already running in this home. Choose another name with --id.`;
    const database = (this.database = openDatabase(join(directory, "journal.db"), MIGRATIONS, inUse));
    database.prepare("INSERT INTO journal SELECT ? WHERE NOT EXISTS (SELECT 1 FROM journal)").run(nanoid());
    this.id = database.prepare("SELECT id FROM journal").pluck().get() as string;
    const put = database.prepare("REPLACE INTO attempts VALUES (?, ?)");
    const remove = database.prepare("DELETE FROM attempts WHERE id = ?");
    this.apply = database.transaction((changes: Map<string, string | undefined>) => {
      for (const [id, outcome] of changes) {
        if (outcome === undefined) remove.run(id);
        else put.run(id, outcome);
      }
    });
  }

  entries(): [string, Outcome | null][] {
    const rows = this.database.prepare("SELECT id, outcome FROM attempts").raw().all() as [string, string][];
    return rows.map(([id, outcome]) => [id, JSON.parse(outcome) as Outcome | null]);
  }

  write(attemptId: string, outcome: Outcome | null): Promise<void> {
    return this.change(attemptId, JSON.stringify(outcome));
  }

  forget(attemptId: string): Promise<void> {
    return this.change(attemptId, undefined);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.commit]);
    this.database.close();
  }

  /** The changes of one turn of the event loop share one commit. */
  private change(attemptId: string, outcome: string | undefined): Promise<void> {
    this.changes.set(attemptId, outcome);
    return (this.commit ??= nextTurn().then(() => {
      const { changes } = this;
      [this.changes, this.commit] = [new Map(), undefined];
      this.apply(changes);
    }));
  }
}
