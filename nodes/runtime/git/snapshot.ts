import type { Git } from "./git.ts";

export interface TreeEntry {
  mode: string;
  blob: string;
}

/** The files of a commit, read with no checkout. */
export class Snapshot {
  private readonly texts = new Map<string, Promise<string>>();

  private constructor(
    private readonly git: Git,
    readonly commit: string,
    readonly files: ReadonlyMap<string, TreeEntry>,
  ) {}

  static async of(git: Git, commit: string): Promise<Snapshot> {
    const entries = (await git.list(["ls-tree", "-r", "-z", commit])).map((line): [string, TreeEntry] => {
      const tab = line.indexOf("\t");
      const [mode = "", , blob = ""] = line.slice(0, tab).split(" ");
      return [line.slice(tab + 1), { mode, blob }];
    });
    return new Snapshot(git, commit, new Map(entries));
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  paths(pattern: RegExp): string[] {
    return [...this.files.keys()].filter((path) => pattern.test(path));
  }

  /** A file that is not there reads as empty. */
  async read(path: string): Promise<string> {
    const blob = this.files.get(path)?.blob;
    if (!blob) return "";
    const text =
      this.texts.get(blob) ??
      this.git.call(["cat-file", "blob", blob]).then(({ stdout }) => new TextDecoder().decode(stdout));
    this.texts.set(blob, text);
    return text;
  }
}
