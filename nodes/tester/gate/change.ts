import type { GateFacts } from "../../../protocol/capabilities.ts";
import type { Mirror } from "../../runtime/git/mirror.ts";
import type { Snapshot } from "../../runtime/git/snapshot.ts";

/** The files of a candidate against those of its base. */
export interface Change {
  base: Snapshot;
  candidate: Snapshot;
  /** Added, changed or deleted. A renamed file is here under both names. */
  paths: string[];
  /** From the old path to the new. */
  renames: Map<string, string>;
  size: NonNullable<GateFacts["diff"]>;
}

export async function readChange(mirror: Mirror, baseCommit: string, commit: string): Promise<Change> {
  const [base, candidate, fields] = await Promise.all([
    mirror.snapshot(baseCommit),
    mirror.snapshot(commit),
    mirror.git.list(["diff-tree", "-r", "-z", "--numstat", "--find-renames", baseCommit, commit]),
  ]);
  const change: Change = {
    base,
    candidate,
    paths: [],
    renames: new Map(),
    size: { files: 0, insertions: 0, deletions: 0 },
  };
  for (let at = 0; at < fields.length; at++) {
    const [, insertions, deletions, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(fields[at]!) ?? [];
    // A rename has its two paths in the next fields, and a binary file has no counts.
    const paths = path ? [path] : [fields[++at]!, fields[++at]!];
    if (paths[1]) change.renames.set(paths[0]!, paths[1]);
    change.paths.push(...paths);
    change.size.files++;
    change.size.insertions += Number(insertions) || 0;
    change.size.deletions += Number(deletions) || 0;
  }
  return change;
}
