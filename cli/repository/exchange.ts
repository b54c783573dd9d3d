// Commits on their way from the user's repository to the hub, and branches on their way back.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { HubClient } from "../../common/connect.ts";
import { defaultHome, privateDirectory } from "../../common/home.ts";
import { listSome } from "../../common/text.ts";
import type { Remote } from "../../nodes/runtime/remote.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { commitId, name, type RepoRef } from "../../protocol/values.ts";
import type { RunSummary, WorkView } from "../../protocol/views.ts";
import { say } from "../terminal.ts";
import { LocalRepository } from "./local.ts";

const taskCommit = z.object({ repo_id: name, commit: commitId });

function remoteOf(hub: HubClient): Remote {
  return { link: hub.connection, blobs: hub.blobs };
}

function placeFile(repoId: string): string {
  return join(privateDirectory(defaultHome(), "repositories"), name.parse(repoId));
}

export async function sendHead(hub: HubClient, repository: LocalRepository, repo: RepoRef): Promise<void> {
  const uncommitted = await repository.uncommittedFiles();
  say(`Starting from HEAD (${repo.commit.slice(0, 10)}) of ${repository.root}.`);
  if (uncommitted.length > 0) say(`Your uncommitted changes are left out: ${listSome(uncommitted, 5)}.`);
  await repository.send(remoteOf(hub), repo);
  await writeFile(placeFile(repo.id), repository.root, { mode: 0o600 });
}

/** Sends a branch or commit of the repository that a run began in. */
export async function sendRevision(
  hub: HubClient,
  repoId: string,
  revision: string,
  directory?: string,
): Promise<string> {
  const repository = await findRepository(repoId, directory);
  const commit = await repository.git.resolve(revision);
  if (!commit) throw new SpokesError("not_found", `${repository.root} has no branch or commit "${revision}".`);
  await repository.send(remoteOf(hub), { id: repoId, commit }, revision);
  return commit;
}

/** The folder that was asked for; else this one if it is that repository; else the one that it was last sent from. */
async function findRepository(repoId: string, directory?: string): Promise<LocalRepository> {
  if (directory !== undefined) return LocalRepository.open(directory);
  const remembered = await readFile(placeFile(repoId), "utf8").catch(() => ".");
  for (const candidate of [".", remembered]) {
    const repository = await LocalRepository.open(candidate).catch(() => undefined);
    if (repository && (await repository.id()) === repoId) return repository;
  }
  throw new SpokesError(
    "not_found",
    "This folder is not the repository that the work began in. Run the command there, or give --repo DIR.",
  );
}

type Fetchable = Pick<RunSummary, "branch" | "commit">;

/** A run's own branch, and its items'. */
function branchesOf(work: WorkView): { repoId: string; branches: Fetchable[] } | undefined {
  if (work.kind === "task") {
    const made = taskCommit.safeParse(work.output).data;
    return (
      made && {
        repoId: made.repo_id,
        branches: [Object.assign(work, { branch: `spokes/task-${work.id.slice(-6)}`, commit: made.commit })],
      }
    );
  }
  const branches = [work, ...work.items].filter(({ commit }) => commit);
  return work.repo_id && branches.length > 0 ? { repoId: work.repo_id, branches } : undefined;
}

/** Creates the branches, and writes into `work` the names that they got. Returns nothing if it has no commit. */
export async function fetchBranches(
  hub: HubClient,
  work: WorkView,
  directory?: string,
): Promise<{ root: string; names: string[] } | undefined> {
  const wanted = branchesOf(work);
  if (!wanted) return undefined;
  const repository = await findRepository(wanted.repoId, directory);
  const names: string[] = [];
  for (const each of wanted.branches) {
    each.branch = await repository.fetchBranch(
      remoteOf(hub),
      { id: wanted.repoId, commit: each.commit! },
      each.branch!,
    );
    names.push(each.branch);
  }
  return { root: repository.root, names: [...new Set(names)] };
}

/** A run's outcome stands even where its branch cannot be fetched. */
export async function fetchAfterRun(hub: HubClient, work: WorkView, directory?: string): Promise<void> {
  if (work.kind !== "run") return;
  await fetchBranches(hub, work, directory).catch((error: unknown) => {
    if (!(error instanceof SpokesError)) throw error;
    say(`The branch is on the hub, but \`spokes fetch ${work.id}\` could not get it. ${error.message}`);
  });
}
