/** Entry n leads from format n to n + 1. Entries are only ever added. */
export const MIGRATIONS = [
  `
  CREATE TABLE namespaces (name TEXT PRIMARY KEY, epoch INTEGER NOT NULL) STRICT;

  CREATE TABLE records (
    namespace TEXT NOT NULL,
    id TEXT NOT NULL,
    key TEXT,
    root_id TEXT,
    live INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (namespace, id)
  ) STRICT;
  CREATE UNIQUE INDEX records_by_key ON records (namespace, key) WHERE key IS NOT NULL;
  CREATE INDEX records_by_root ON records (namespace, root_id) WHERE root_id IS NOT NULL;
  CREATE INDEX live_records ON records (namespace) WHERE live;
  CREATE INDEX top_runs ON records (namespace, id) WHERE root_id IS NULL AND id GLOB 'r_*';

  CREATE TABLE events (
    namespace TEXT NOT NULL,
    seq INTEGER NOT NULL,
    root_id TEXT,
    node_id TEXT,
    level INTEGER NOT NULL,
    body TEXT NOT NULL,
    digest BLOB NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (namespace, seq)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX events_by_root ON events (namespace, root_id, seq) WHERE root_id IS NOT NULL;
  `,
] as const;
