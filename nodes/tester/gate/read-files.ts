import type { Git } from "../../runtime/git/git.ts";
import type { Snapshot } from "../../runtime/git/snapshot.ts";

/** The texts of those `paths` that the snapshot has, through one git process however many they are. */
export async function readFiles(git: Git, snapshot: Snapshot, paths: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  const present = paths.filter((path) => snapshot.files.get(path)?.mode.startsWith("100"));
  if (present.length === 0) return texts;
  const input = present.map((path) => `${snapshot.files.get(path)!.blob}\n`).join("");
  const { stdout } = await git.call(["cat-file", "--batch=%(objectsize)"], { input });
  let at = 0;
  for (const path of present) {
    const start = stdout.indexOf("\n", at) + 1;
    const end = start + Number(stdout.toString("utf8", at, start));
    texts.set(path, stdout.toString("utf8", start, end));
    at = end + 1;
  }
  return texts;
}
