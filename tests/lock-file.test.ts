import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const { packages } = JSON.parse(readFileSync(new URL("../package-lock.json", import.meta.url), "utf8"));

test("better-sqlite3 is locked at 12, since 13 crashes on Node 20", () => {
  expect(packages["node_modules/better-sqlite3"].version).toMatch(/^12\./);
});

test("the lock names no registry", () => {
  expect(Object.keys(packages).filter((path) => packages[path].resolved)).toEqual([]);
});

// CodeBuddy lists optional sandbox binaries that not every registry has. Spokes does not use them, and `npm ci` refuses
// a lock that names a package without an entry. If an update brings them back, delete them from its optionalDependencies.
test("every optional dependency in the lock has an entry", () => {
  const locked = new Set(Object.keys(packages).map((path) => path.split("node_modules/").at(-1)));
  const wanted = Object.values(packages).flatMap(({ optionalDependencies = {} }) => Object.keys(optionalDependencies));
  expect(wanted.filter((name) => !locked.has(name))).toEqual([]);
});
