import { join } from "node:path";
import { Mutex } from "async-mutex";
import type { RepoRef } from "../../../protocol/values.ts";
import type { Remote } from "../remote.ts";
import { Mirror } from "./mirror.ts";
import { Workspace } from "./workspace.ts";

/** The repository of work that starts from nothing. */
const EMPTY_REPO_ID = "empty";

/** A node's mirrors, and its slots, each behind a mutex. Both are made when first needed. */
export class Workspaces {
  private readonly mirrors = new Map<string, Mirror>();
  private readonly slots: { workspace: Workspace; mutex: Mutex }[] = [];
  private empty?: Promise<RepoRef>;

  constructor(
    private readonly directory: string,
    private readonly remote: Remote,
  ) {}

  async mirrorWith({ id, commit }: RepoRef): Promise<Mirror> {
    const mirror = this.mirror(id);
    await mirror.fetch(commit);
    return mirror;
  }

  /** A commit with no files, the same on every node. */
  emptyRepository(): Promise<RepoRef> {
    this.empty ??= this.createEmptyRepository();
    this.empty.catch(() => (this.empty = undefined));
    return this.empty;
  }

  /** The node's own limit on tasks keeps the number of slots down. */
  lend<Value>(work: (workspace: Workspace) => Promise<Value>, preferredSlot = 0): Promise<Value> {
    const { workspace, mutex } =
      [this.slots[preferredSlot], ...this.slots].find((slot) => slot && !slot.mutex.isLocked()) ?? this.addSlot();
    return mutex.runExclusive(() => work(workspace));
  }

  private addSlot(): { workspace: Workspace; mutex: Mutex } {
    const number = this.slots.length;
    const slot = {
      workspace: new Workspace(number, join(this.directory, "slots", String(number))),
      mutex: new Mutex(),
    };
    this.slots.push(slot);
    return slot;
  }

  private mirror(id: string): Mirror {
    const mirror = this.mirrors.get(id) ?? new Mirror(id, join(this.directory, "mirrors", `${id}.git`), this.remote);
    this.mirrors.set(id, mirror);
    return mirror;
  }

  private async createEmptyRepository(): Promise<RepoRef> {
    const mirror = this.mirror(EMPTY_REPO_ID);
    await mirror.open(40);
    const git = mirror.git.with({ GIT_AUTHOR_DATE: "@0 +0000", GIT_COMMITTER_DATE: "@0 +0000" });
    const commit = await git.run(["commit-tree", await git.run(["mktree"]), "-m", "Start with no files"]);
    await mirror.publish(commit, []);
    return { id: EMPTY_REPO_ID, commit };
  }
}
