import { closeSync, existsSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import Database from "better-sqlite3";
import { SpokesError } from "../protocol/errors.ts";

export type { Database, Statement } from "better-sqlite3";

/**
 * Opens a database for this process alone, with every commit synced to disk, and brings it up to date.
 * `migrations[n]` leads from format n to n + 1. The system frees the lock when the process dies.
 */
export function openDatabase(path: string, migrations: readonly string[], inUse: string): Database.Database {
  checkDriver();
  // SQLite gives its side files the mode of this one. Closing a file that exists could drop a lock on it.
  if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
  const database = new Database(path, { timeout: 0 });
  try {
    database.pragma("locking_mode = EXCLUSIVE");
    const format = database.pragma("user_version", { simple: true }) as number;
    if (format > migrations.length) {
      throw new SpokesError(
        "invalid",
        `${path} was written by a newer Spokes (format ${format}). Upgrade Spokes to open it.`,
      );
    }
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = FULL");
    // On macOS a plain fsync stops at the drive's cache.
    database.pragma("fullfsync = ON");
    database
      .transaction(() => {
        for (const migration of migrations.slice(format)) database.exec(migration);
        database.pragma(`user_version = ${migrations.length}`);
      })
      .exclusive();
    return database;
  } catch (error) {
    database.close();
    if (!(error instanceof Database.SqliteError)) throw error;
    if (error.code === "SQLITE_BUSY") throw new SpokesError("conflict", inUse);
    throw new SpokesError("internal", `Cannot open ${path}: ${error.message}.`);
  }
}

function checkDriver(): void {
  const { version } = createRequire(import.meta.url)("better-sqlite3/package.json") as { version: string };
  // That pair ends in a segmentation fault, which says nothing of its cause.
  if (parseInt(version) >= 13 && parseInt(process.versions.node) < 22) {
    throw new SpokesError(
      "invalid",
      `better-sqlite3 ${version} needs Node 22. Use Node 22 or later, or install better-sqlite3@12.`,
    );
  }
}
