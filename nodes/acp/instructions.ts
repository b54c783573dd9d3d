// An agent reads a project's instructions once, so a warm process is good only while they stay the same.
import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { glob } from "tinyglobby";
import type { AgentPreset } from "./presets/preset.ts";

const LARGEST_BYTES = 1024 * 1024;

export async function instructionsDigest(
  directory: string,
  { files, folders }: AgentPreset["instructions"],
): Promise<string> {
  const names = ["AGENTS.md", ...files];
  const found = await glob([...names.map((name) => `**/${name}`), ...folders.map((folder) => `${folder}/**`)], {
    cwd: directory,
    dot: true,
    followSymbolicLinks: false,
    ignore: ["**/node_modules/**", "**/.git/**"],
  });
  // The search leaves out links, and the file at the top often is one.
  const paths = new Set([...names, ...found.sort()].map((path) => join(directory, path)));
  const digest = createHash("sha256");
  for (const path of paths) {
    const content = await readInstructions(path);
    digest.update(JSON.stringify([path, content]));
    for (const [, mention = ""] of content.matchAll(/(?:^|\s)@(\S*\w)/g)) {
      const imported = resolve(dirname(path), mention);
      if (imported.startsWith(directory + sep)) paths.add(imported);
    }
  }
  return digest.digest("hex");
}

async function readInstructions(path: string): Promise<string> {
  const file = await stat(path).catch(() => undefined);
  if (!file?.isFile()) return "";
  return file.size > LARGEST_BYTES ? `${file.size} bytes` : readFile(path, "utf8").catch(() => "");
}
