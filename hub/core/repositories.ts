// The hub runs no git. It only keeps, for each commit, the way to rebuild it from blobs.
import { SpokesError } from "../../protocol/errors.ts";
import type { Payload, Reply } from "../../protocol/messages.ts";
import type { StoredBundle } from "../../protocol/values.ts";
import type { BundleRecord, RepositoryRecord } from "./records.ts";
import type { State } from "./state.ts";

const MOST_HEADS = 32;

export function repositoryKey(repoId: string): string {
  return `repository:${repoId}`;
}

export function bundleKey(repoId: string, commit: string): string {
  return `bundle:${repoId}:${commit}`;
}

function findBundle(state: State, repoId: string, commit: string): StoredBundle | undefined {
  return (state.code.get(bundleKey(repoId, commit)) as BundleRecord | undefined)?.bundle;
}

function headsOf(state: State, repoId: string): RepositoryRecord["heads"] {
  return (state.code.get(repositoryKey(repoId)) as RepositoryRecord | undefined)?.heads ?? [];
}

function keep(state: State, record: RepositoryRecord | BundleRecord): void {
  state.code.set(record.id, record);
  state.save(record);
}

export function getRepository(state: State, { repo_id }: Payload<"repo.get">): Reply<"repo.get"> {
  return { heads: Object.fromEntries(headsOf(state, repo_id)) };
}

export function getBundle(state: State, { repo_id, commit }: Payload<"bundle.get">): Reply<"bundle.get"> {
  return { bundle: findBundle(state, repo_id, commit) ?? null };
}

/** A commit keeps its first bundle, and a bundle needs only commits that are here: so every chain ends. */
export function putBundle(state: State, { repo_id, bundle, head }: Payload<"bundle.put">): Reply<"bundle.put"> {
  if (!findBundle(state, repo_id, bundle.commit)) {
    let deepest: StoredBundle | undefined;
    for (const commit of bundle.requires) {
      const below = findBundle(state, repo_id, commit);
      if (!below)
        throw new SpokesError("not_found", `The bundle requires commit ${commit}, which the hub does not hold.`);
      if (!deepest || below.depth > deepest.depth) deepest = below;
    }
    if (!deepest && !bundle.blob)
      throw new SpokesError("invalid", "A bundle needs a blob or a commit that it requires.");
    const stored = { ...bundle, depth: deepest ? deepest.depth + 1 : 0, floor: deepest?.floor ?? bundle.commit };
    keep(state, { kind: "bundle", id: bundleKey(repo_id, bundle.commit), bundle: stored });
    state.emit("debug", "commit.stored", `stored commit ${bundle.commit.slice(0, 10)}`, {
      data: { repo_id, commit: bundle.commit },
    });
  }
  if (head !== undefined) {
    const others = headsOf(state, repo_id).filter(([name]) => name !== head);
    const heads: RepositoryRecord["heads"] = [[head, bundle.commit], ...others.slice(0, MOST_HEADS - 1)];
    keep(state, { kind: "repository", id: repositoryKey(repo_id), heads });
  }
  return {};
}
