// The user's repository. Spokes reads it, adds objects and creates branches; it changes nothing that is there.
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { listSome } from "../../common/text.ts";
import { download, upload } from "../../nodes/runtime/git/bundles.ts";
import { withTemporaryFolder } from "../../nodes/runtime/git/folders.ts";
import { Git, GitError } from "../../nodes/runtime/git/git.ts";
import type { Remote } from "../../nodes/runtime/remote.ts";
import { SpokesError } from "../../protocol/errors.ts";
import type { RepoRef } from "../../protocol/values.ts";

export class LocalRepository {
  private constructor(readonly git: Git) {}

  static async open(directory: string): Promise<LocalRepository> {
    const path = resolve(directory);
    if (!existsSync(path)) throw new SpokesError("invalid", `There is no folder ${path}. Check --repo.`);
    // Without this, even `git status` rewrites the index.
    const git = new Git(path).with({ GIT_OPTIONAL_LOCKS: "0" });
    const root = await git.run(["rev-parse", "--show-toplevel"]).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      const cause = error.stderr.replace(/^fatal: /, "").trim();
      throw new SpokesError(
        "invalid",
        `${path} is not in a git working tree (${cause}). Run this in a repository, or give --repo DIR.`,
      );
    });
    return new LocalRepository(git.with({}, root));
  }

  get root(): string {
    return this.git.directory;
  }

  /** The same in every full clone. A shallow clone is a repository of its own, since its history differs. */
  async id(): Promise<string | undefined> {
    if (!(await this.git.resolve("HEAD"))) return undefined;
    const roots = (await this.git.run(["rev-list", "--max-parents=0", "HEAD"])).split("\n");
    return hash("sha256", roots.sort().join(" ")).slice(0, 16);
  }

  /** HEAD, if nodes can work on it. */
  async head(): Promise<RepoRef> {
    const [id, commit] = await Promise.all([this.id(), this.git.resolve("HEAD")]);
    if (!id || !commit)
      throw new SpokesError("invalid", `${this.root} has no commits. Commit the files to start from, then try again.`);
    const submodules = (await this.git.list(["ls-tree", "-r", "-d", "-z", commit])).filter((entry) =>
      entry.startsWith("160000 "),
    );
    if (submodules.length > 0) {
      const names = listSome(submodules.map((entry) => entry.slice(entry.indexOf("\t") + 1)));
      throw new SpokesError(
        "invalid",
        `${this.root} has submodules (${names}). Spokes cannot carry those to its nodes, so their tests would prove nothing.`,
      );
    }
    const inLfs = await this.git.list(["ls-files", "-z", "--", ":(attr:filter=lfs)"]);
    if (inLfs.length > 0) {
      throw new SpokesError(
        "invalid",
        `${this.root} keeps files in Git LFS (${listSome(inLfs, 3)}). Spokes cannot carry those to its nodes, so their tests would prove nothing.`,
      );
    }
    return { id, commit };
  }

  async uncommittedFiles(): Promise<string[]> {
    return (await this.git.list(["status", "-z", "--porcelain", "--no-renames"])).map((entry) => entry.slice(3));
  }

  /** Sends only what the hub lacks. */
  async send(remote: Remote, repo: RepoRef, revision = "HEAD"): Promise<void> {
    const head =
      (await this.git.run(["rev-parse", "--abbrev-ref", "--verify", "--end-of-options", revision])) || "HEAD";
    const heads = new Map(Object.entries((await remote.link.request("repo.get", { repo_id: repo.id })).heads));
    const known: string[] = [];
    for (const commit of [heads.get(head), ...heads.values()]) {
      if (known.length === 0 && commit && (await this.git.resolve(commit))) known.push(commit);
    }
    const shallow = await this.shallowCommits();
    await this.withHeadAt(repo.commit, (git) =>
      upload(git, remote, { repo, ref: "HEAD", known, shallow, head: head.slice(0, 256) }),
    ).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      const remedy = "A partial clone needs its origin within reach, to fetch the rest; otherwise try `git fsck`.";
      throw new SpokesError(
        "invalid",
        `The history of ${this.root} cannot be read whole. ${remedy}\n${error.stderr.trim()}`,
      );
    });
  }

  /** A bundle needs a ref, and none of the user's may be made or moved. So a throwaway HEAD is laid over the repository. */
  private async withHeadAt(commit: string, work: (git: Git) => Promise<void>): Promise<void> {
    const common = resolve(this.root, await this.git.run(["rev-parse", "--git-common-dir"]));
    await withTemporaryFolder(async (folder) => {
      await writeFile(join(folder, "HEAD"), `${commit}\n`);
      await writeFile(join(folder, "commondir"), `${common}\n`);
      await work(this.git.with({ GIT_DIR: folder }));
    });
  }

  /** Returns the branch's name: another than the one asked for, if that is taken by a different commit. */
  async fetchBranch(remote: Remote, repo: RepoRef, wanted: string): Promise<string> {
    await download(this.git, remote, repo, {
      async beforeUnbundle({ requires, shallow }) {
        if (requires.length > 0 || shallow.length === 0) return;
        throw new SpokesError(
          "invalid",
          "This work began in a shallow clone. Fetch it there, or into a clone that has its starting commit.",
        );
      },
    });
    // A branch called `spokes` leaves no room for `spokes/…`.
    const stem = (await this.git.resolve("refs/heads/spokes")) ? wanted.replace("/", "-") : wanted;
    for (let number = 1; ; number++) {
      const branch = number === 1 ? stem : `${stem}-${number}`;
      const existing = await this.git.resolve(`refs/heads/${branch}`);
      if (!existing) await this.createBranch(branch, repo.commit);
      if (!existing || existing === repo.commit) return branch;
    }
  }

  private async createBranch(branch: string, commit: string): Promise<void> {
    await this.git
      .run(["update-ref", "-m", "spokes fetch", `refs/heads/${branch}`, commit, ""])
      .catch(async (error: unknown) => {
        // Two commands that wait for one run fetch it at the same moment.
        if ((await this.git.resolve(`refs/heads/${branch}`)) !== commit) throw error;
      });
  }

  private async shallowCommits(): Promise<string[]> {
    const path = resolve(this.root, await this.git.run(["rev-parse", "--git-path", "shallow"]));
    return existsSync(path) ? (await readFile(path, "utf8")).split("\n").filter(Boolean) : [];
  }
}
