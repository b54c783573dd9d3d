import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, writeFiles } from "../../tests/support/scratch.ts";
import { Workspace } from "../runtime/git/workspace.ts";
import { withSettingsHidden } from "./hiding.ts";

const agent = { hidden: { inTurn: [".agent/models.json", ".plugins"], untilOpen: [".env"] } };

function slot(files) {
  const workspace = new Workspace(0, scratch());
  writeFiles(workspace.directory, files);
  const at = (path) => join(workspace.directory, path);
  return { workspace, at, read: (path) => readFileSync(at(path), "utf8") };
}

test("hides each path for as long as the agent would read it, and puts all back after a failure", async () => {
  const files = { ".agent/models.json": "a", ".agent/rules.md": "b", ".plugins/p.js": "c", ".env": "d" };
  const { workspace, at, read } = slot(files);
  const inSight = () => Object.keys(files).filter((path) => existsSync(at(path)));
  const turn = withSettingsHidden(workspace, agent, async (onOpen) => {
    expect(inSight()).toEqual([".agent/rules.md"]);
    await onOpen();
    expect(inSight()).toEqual([".agent/rules.md", ".env"]);
    throw new Error("crashed");
  });
  await expect(turn).rejects.toThrow("crashed");
  expect(Object.keys(files).map(read)).toEqual(Object.values(files));
});

test("keeps what the agent wrote in a file's place, and adds to a folder that it made", async () => {
  const { workspace, read } = slot({ ".agent/models.json": "old", ".plugins/p.js": "old", ".plugins/q.js": "old" });
  const written = { ".agent/models.json": "new", ".plugins/q.js": "new" };
  await withSettingsHidden(workspace, agent, async () => writeFiles(workspace.directory, written));
  expect([".agent/models.json", ".plugins/p.js", ".plugins/q.js"].map(read)).toEqual(["new", "old", "new"]);
});

test("hides a linked folder as the link, and leaves its target alone", async () => {
  const { workspace, at } = slot({ "README.md": "" });
  const outside = scratch({ "models.json": "" });
  symlinkSync(outside, at(".agent"));
  await withSettingsHidden(workspace, agent, async () => {
    expect(existsSync(at(".agent"))).toBe(false);
    expect(readdirSync(outside)).toEqual(["models.json"]);
  });
  expect(readlinkSync(at(".agent"))).toBe(outside);
});

test("puts nothing back through a link that the agent made", async () => {
  const { workspace, at } = slot({ ".agent/models.json": "" });
  const outside = scratch();
  await withSettingsHidden(workspace, agent, async () => {
    rmSync(at(".agent"), { recursive: true });
    symlinkSync(outside, at(".agent"));
  });
  expect(readdirSync(outside)).toEqual([]);
});
