import type { Readable } from "node:stream";

/** A record as a store sees it: a few columns to find it by, and JSON that it never reads. */
export interface Row {
  id: string;
  key?: string;
  rootId?: string;
  live: boolean;
  body: string;
}

export interface ChainHead {
  seq: number;
  hash: string;
}

export interface EventRow extends ChainHead {
  rootId?: string;
  nodeId?: string;
  level: number;
  body: string;
  digest: string;
}

export type RowQuery =
  | { by: "id" | "key" | "root"; values: string[] }
  | { by: "live" }
  /** Runs with no parent, the newest first. */
  | { by: "top_runs"; before?: string; limit: number };

/** Events with `after < seq <= until` that match every filter given. */
export interface EventQuery {
  after: number;
  until: number;
  limit: number;
  newestFirst?: boolean;
  rootId?: string;
  /** A task or an item within `rootId`. */
  partId?: string;
  nodeId?: string;
  level?: number;
}

export interface Blob {
  size: number;
  open(): Readable;
}

/** All that a hub needs of a database. No policy lives here. */
export interface Store {
  /** Makes the caller the one writer of a namespace: commits with an older epoch fail from now on. */
  claim(namespace: string): Promise<{ epoch: number; head?: ChainHead }>;
  /** All or nothing, and on disk when it resolves. After a rejection it may or may not have happened. */
  commit(namespace: string, epoch: number, rows: Row[], events: EventRow[]): Promise<void>;
  /** The bodies of the matching rows. */
  read(namespace: string, query: RowQuery): Promise<string[]>;
  events(namespace: string, query: EventQuery): Promise<Pick<EventRow, "seq" | "hash" | "body" | "digest">[]>;
  /** On disk when it resolves. Keeps nothing if `content` throws. */
  putBlob(namespace: string, hash: string, content: AsyncIterable<Uint8Array>): Promise<void>;
  getBlob(namespace: string, hash: string): Promise<Blob | undefined>;
  close(): Promise<void>;
}
