// Commits travel to and from the hub as incremental bundles.
import { join } from "node:path";
import { SpokesError } from "../../../protocol/errors.ts";
import type { Bundle, RepoRef, StoredBundle } from "../../../protocol/values.ts";
import type { Remote } from "../remote.ts";
import { withTemporaryFolder } from "./folders.ts";
import type { Git } from "./git.ts";

/** A chain this long is compacted: the next bundle rests on its floor. */
const LONGEST_CHAIN = 32;

export interface Upload {
  repo: RepoRef;
  /** A ref that points at the commit: a bundle cannot do without. */
  ref: string;
  /** Commits that both the hub and this repository have. */
  known: string[];
  shallow?: string[];
  /** A name under which the hub remembers the commit, for the next upload to build on. */
  head?: string;
}

export interface DownloadHooks {
  beforeUnbundle?(bundle: StoredBundle): Promise<void>;
  afterUnbundle?(bundle: StoredBundle): Promise<unknown>;
}

async function findBundle({ link }: Remote, { id, commit }: RepoRef): Promise<StoredBundle | null> {
  return (await link.request("bundle.get", { repo_id: id, commit })).bundle;
}

function withBundleFile<Value>(use: (path: string) => Promise<Value>): Promise<Value> {
  return withTemporaryFolder((folder) => use(join(folder, "bundle")));
}

export async function upload(
  git: Git,
  remote: Remote,
  { repo, ref, known, shallow = [], head }: Upload,
): Promise<void> {
  let bundle: Bundle | null = await findBundle(remote, repo);
  if (!bundle) {
    const requires = await foundations(git, remote, repo, known);
    const adds = await git.run(["rev-list", "-1", repo.commit, "--not", ...requires]);
    const blob = adds ? await withBundleFile((path) => packBundle(git, remote, path, ref, requires)) : null;
    bundle = { commit: repo.commit, requires, blob, shallow };
  }
  await remote.link.request("bundle.put", { repo_id: repo.id, bundle, head });
}

async function foundations(git: Git, remote: Remote, { id }: RepoRef, known: string[]): Promise<string[]> {
  const stored = await Promise.all(known.map((commit) => findBundle(remote, { id, commit })));
  const chosen = await Promise.all(
    stored.map(async (below) => (below && below.depth >= LONGEST_CHAIN ? git.resolve(below.floor) : below?.commit)),
  );
  return [...new Set(chosen.filter((commit) => commit !== undefined))].slice(0, 64);
}

async function packBundle(git: Git, { blobs }: Remote, path: string, ref: string, requires: string[]): Promise<string> {
  await git.run(["bundle", "create", "--quiet", path, ref, "--not", ...requires]);
  return blobs.putFile(path);
}

/** Adds the commit's objects to the repository. It changes no ref. */
export async function download(git: Git, remote: Remote, repo: RepoRef, hooks: DownloadHooks = {}): Promise<void> {
  if (await git.resolve(repo.commit)) return;
  const bundle = await findBundle(remote, repo);
  if (!bundle)
    throw new SpokesError("not_found", `The hub does not hold commit ${repo.commit} of repository ${repo.id}.`);
  for (const commit of bundle.requires) await download(git, remote, { id: repo.id, commit }, hooks);
  const { blob } = bundle;
  await hooks.beforeUnbundle?.(bundle);
  if (blob) {
    await withBundleFile(async (path) => {
      await remote.blobs.getFile(blob, path);
      await git.run(["bundle", "unbundle", path]);
    });
  }
  await hooks.afterUnbundle?.(bundle);
}
