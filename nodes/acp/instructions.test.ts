import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, writeFiles } from "../../tests/support/scratch.ts";
import { instructionsDigest } from "./instructions.ts";
import { PRESETS } from "./presets.ts";

test.for([
  ["CODEBUDDY.md", true],
  ["packages/a/AGENTS.md", true],
  [".codebuddy/rules/style.md", true],
  ["linked.md", true],
  ["docs/imported.md", true],
  ["README.md", false],
  ["node_modules/a/AGENTS.md", false],
])("a change to %s changes the instructions: %s", async ([path, isChange]) => {
  const directory = scratch({ "linked.md": "See @docs/imported.md.", "docs/imported.md": "Back to @../AGENTS.md" });
  symlinkSync("linked.md", join(directory, "AGENTS.md"));
  const digest = () => instructionsDigest(directory, PRESETS.codebuddy.instructions);
  const before = await digest();
  writeFiles(directory, { [path]: "changed" });
  expect((await digest()) !== before).toBe(isChange);
});
