import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../common/sqlite.ts";
import { scratch } from "../../tests/support/scratch.ts";
import { SqliteStore } from "./sqlite.ts";
import { storeSuite } from "./testing/suite.ts";

function opener(directory = scratch()) {
  return () => {
    const store = new SqliteStore(directory);
    onTestFinished(() => store.close());
    return store;
  };
}

storeSuite(opener);

test("a second hub on the same folder is refused", () => {
  const open = opener();
  open();
  expect(open).toThrow(/Another hub is running/);
});

test("migrations run once, in order, keep the data, and a newer format is refused untouched", () => {
  const path = join(scratch(), "data.db");
  const first = ["CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')"];
  const second = [...first, "ALTER TABLE notes ADD COLUMN stars DEFAULT 1"];
  openDatabase(path, first, "").close();
  expect(() => openDatabase(path, [...second, "not sql"], "")).toThrow(/Cannot open/);
  const database = openDatabase(path, second, "");
  expect([database.prepare("SELECT * FROM notes").all(), database.pragma("synchronous", { simple: true })]).toEqual([
    [{ text: "kept", stars: 1 }],
    2,
  ]);
  database.close();
  const bytes = readFileSync(path);
  expect(() => openDatabase(path, first, "")).toThrow(/newer Spokes/);
  expect(readFileSync(path).equals(bytes)).toBe(true);
});
