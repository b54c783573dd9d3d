import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { emptyFolder, removeGitFolders } from "./folders.ts";
import type { Git } from "./git.ts";
import type { Mirror } from "./mirror.ts";
import { forceAddedPaths, stageWork } from "./staging.ts";

/** Installing and testing leave these behind in repositories that do not ignore them. They are nobody's work. */
const NEVER_ADDED = [
  "node_modules/",
  ".venv/",
  "/venv/",
  "*.egg-info/",
  "__pycache__/",
  ".pytest_cache/",
  ".mypy_cache/",
  ".ruff_cache/",
  ".DS_Store",
];

interface Checkout {
  mirror: Mirror;
  commit: string;
}

/**
 * A slot's fixed directory. The node's git works from the mirror, with an index outside the directory,
 * and never takes configuration from the `.git` inside it: that one is the task's own, and is thrown away.
 */
export class Workspace {
  readonly directory: string;
  /** What is checked out; unset while that is in doubt. */
  current?: Checkout;
  private readonly index: string;
  private readonly excludes: string;
  /** The commit whose .gitattributes the files were written under. */
  private writtenAs?: string;
  /** The tree as it was after setup. */
  private preparedTree?: string;

  constructor(
    readonly slot: number,
    readonly root: string,
  ) {
    this.directory = join(root, "work");
    this.index = join(root, "index");
    this.excludes = join(root, "excludes");
  }

  /** An empty folder outside the checkout. */
  async freshScratch(): Promise<string> {
    const path = join(this.root, "scratch");
    await emptyFolder(path);
    return path;
  }

  /** Leaves exactly the files of the commit, which the mirror must have. */
  async checkout(mirror: Mirror, commit: string): Promise<void> {
    const before = this.current?.mirror === mirror ? this.writtenAs : undefined;
    this.current = this.preparedTree = undefined;
    const reset = async (isStrict = false): Promise<void> => {
      await removeGitFolders(this.directory);
      await this.git(mirror).run(["clean", "-qffdx"]);
      await this.git(mirror).run(["read-tree", "--reset", "-u", commit], { isStrict });
    };
    const rebuild = async (): Promise<void> => {
      await emptyFolder(this.directory);
      for (const path of [this.index, `${this.index}.lock`]) await rm(path, { force: true });
      await writeFile(this.excludes, `${NEVER_ADDED.join("\n")}\n`);
      await reset();
    };
    // A reset leaves unchanged files alone, though other attributes would give them other line ends.
    const canReset =
      before && !(await mirror.changedFiles(before, commit)).some((path) => path.endsWith(".gitattributes"));
    // Git only warns of a file that it cannot remove, as from a folder that a task has made read-only.
    await (canReset ? reset(true).catch(rebuild) : rebuild());
    this.writtenAs = commit;
    await this.lendGit({ mirror, commit });
  }

  /** Every path that differs from the commit, ignored ones too. A new folder is one path, ending in a slash. */
  async strayPaths(): Promise<string[]> {
    const checkout = this.checkedOut();
    const paths = await (await this.takeGitBack()).list(["ls-files", "-z", "--others", "--modified", "--directory"]);
    await this.lendGit(checkout);
    return paths;
  }

  /** What setup has added or changed up to now stays out of the next commit, unless the task changes it again. */
  async markPrepared(): Promise<void> {
    const checkout = this.checkedOut();
    const git = await this.takeGitBack();
    await git.run(["add", "--all"]);
    this.preparedTree = await git.run(["write-tree"]);
    await git.run(["read-tree", "--reset", checkout.commit]);
    await this.lendGit(checkout);
  }

  /** Commits what has changed and hands it to the hub. With no change, it returns the commit that is checked out. */
  async commit(message: string): Promise<{ commit: string; tree: string; files: string[] }> {
    const { mirror, commit: parent } = this.checkedOut();
    const forced = await forceAddedPaths(this.git(mirror));
    const tree = await stageWork(await this.takeGitBack(), parent, forced, this.preparedTree);
    const files = await mirror.changedFiles(parent, tree);
    const commit = files.length > 0 ? await mirror.commit(tree, [parent], message) : parent;
    await this.lendGit({ mirror, commit });
    return { commit, tree, files };
  }

  checkedOut(): Checkout {
    if (!this.current) throw new Error("Nothing is checked out in this workspace.");
    return this.current;
  }

  private async takeGitBack(): Promise<Git> {
    const { mirror } = this.checkedOut();
    this.current = undefined;
    await removeGitFolders(this.directory);
    return this.git(mirror);
  }

  private git(mirror: Mirror): Git {
    const config = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.excludesFile", GIT_CONFIG_VALUE_0: this.excludes };
    return mirror.git.with({ GIT_WORK_TREE: this.directory, GIT_INDEX_FILE: this.index, ...config }, this.directory);
  }

  /** Gives the task a repository in which `git status`, `git diff` and `git log` work. */
  private async lendGit({ mirror, commit }: Checkout): Promise<void> {
    const own = (...path: string[]): string => join(this.directory, ".git", ...path);
    await Promise.all(["objects/info", "refs", "info"].map((path) => mkdir(own(path), { recursive: true })));
    const format = commit.length === 64 ? "1\n[extensions]\n\tobjectformat = sha256" : "0";
    const shallow = await mirror.shallowList();
    await Promise.all([
      writeFile(own("config"), `[core]\n\trepositoryformatversion = ${format}\n`),
      writeFile(own("HEAD"), `${commit}\n`),
      writeFile(own("objects/info/alternates"), `${join(mirror.directory, "objects")}\n`),
      copyFile(this.index, own("index")),
      copyFile(this.excludes, own("info/exclude")),
      shallow && writeFile(own("shallow"), shallow),
    ]);
    this.current = { mirror, commit };
  }
}
