import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Mutex } from "async-mutex";
import type { Remote } from "../remote.ts";
import { download, upload } from "./bundles.ts";
import { Git } from "./git.ts";
import { Snapshot } from "./snapshot.ts";

function commitTree(git: Git, tree: string, parents: string[], message: string): Promise<string> {
  return git.run(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], {
    input: message.replaceAll("\0", ""),
  });
}

/** A node's bare copy of one repository. It is a cache: all in it that matters is on the hub too. */
export class Mirror {
  readonly git: Git;
  private readonly fetching = new Mutex();
  private readonly present = new Set<string>();

  constructor(
    readonly repoId: string,
    readonly directory: string,
    private readonly remote: Remote,
  ) {
    this.git = Git.isolated(directory);
  }

  /** Creates the mirror if it is missing. The length of a commit id tells the repository's hash function. */
  async open(commitLength: number): Promise<void> {
    if (existsSync(this.directory)) return;
    const draft = `${this.directory}.new`;
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true });
    await Git.isolated(draft).run([
      "init",
      "--quiet",
      "--bare",
      "--template=",
      `--object-format=${commitLength === 64 ? "sha256" : "sha1"}`,
    ]);
    await rename(draft, this.directory);
  }

  async fetch(commit: string): Promise<void> {
    if (this.present.has(commit)) return;
    await this.fetching.runExclusive(async () => {
      await this.open(commit.length);
      await download(
        this.git,
        this.remote,
        { id: this.repoId, commit },
        {
          beforeUnbundle: ({ shallow }) => this.addShallow(shallow),
          afterUnbundle: (bundle) => this.pin(bundle.commit),
        },
      );
    });
    this.present.add(commit);
  }

  /** Makes a commit and hands it to the hub. */
  async commit(tree: string, parents: string[], message: string): Promise<string> {
    const commit = await commitTree(this.git, tree, parents, message);
    await this.publish(commit, parents);
    return commit;
  }

  /** A commit that stays here unless it is published. The same arguments give the same commit, on any node. */
  async derive(tree: string, parents: string[], message: string): Promise<string> {
    const times = await this.git.run(["show", "--no-patch", "--format=%ct", ...parents]);
    const date = `@${Math.max(...times.split("\n").map(Number))} +0000`;
    const git = this.git.with({ GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
    const commit = await commitTree(git, tree, parents, message);
    this.present.add(commit);
    return commit;
  }

  async publish(commit: string, known: string[]): Promise<void> {
    await upload(this.git, this.remote, { repo: { id: this.repoId, commit }, ref: await this.pin(commit), known });
    this.present.add(commit);
  }

  changedFiles(from: string, to: string): Promise<string[]> {
    return this.git.list(["diff-tree", "-r", "-z", "--name-only", from, to]);
  }

  async diff(from: string, to: string, maxBytes: number): Promise<{ text: string; isTruncated: boolean }> {
    const { stdout } = await this.git.call(
      ["-c", "core.quotePath=false", "diff-tree", "--patch", "--find-renames", from, to],
      { maxBytes },
    );
    return { text: stdout.subarray(0, maxBytes).toString(), isTruncated: stdout.length > maxBytes };
  }

  snapshot(commit: string): Promise<Snapshot> {
    return Snapshot.of(this.git, commit);
  }

  /** The commits at which the history is cut, a line each. */
  async shallowList(): Promise<string> {
    const path = join(this.directory, "shallow");
    return existsSync(path) ? readFile(path, "utf8") : "";
  }

  private async addShallow(commits: string[]): Promise<void> {
    if (commits.length === 0) return;
    const all = new Set([...(await this.shallowList()).split("\n").filter(Boolean), ...commits]);
    await writeFile(join(this.directory, "shallow"), `${[...all].join("\n")}\n`);
  }

  /** Git walks history from refs, and would walk all of it for each bundle without one nearby. */
  private async pin(commit: string): Promise<string> {
    const ref = `refs/commits/${commit}`;
    await this.git.run(["update-ref", ref, commit]);
    return ref;
  }
}
