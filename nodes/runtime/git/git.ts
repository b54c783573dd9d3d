// Git is Spokes' own tool, not a task's code, so it runs outside the launcher: it is what reads a task's files safely.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { SpokesError } from "../../../protocol/errors.ts";

export interface GitOptions {
  input?: string;
  /** Of the input and of a list. The default is UTF-8. */
  encoding?: BufferEncoding;
  /** Exit codes besides 0 that are answers, not failures. */
  accept?: number[];
  /** A warning is a failure too. */
  isStrict?: boolean;
  /** Stop reading after this many bytes. */
  maxBytes?: number;
}

export class GitError extends SpokesError {
  constructor(
    args: string[],
    readonly stderr: string,
  ) {
    super("internal", `git ${args[0]} failed: ${stderr.trim()}`);
  }
}

/** Git, bound to one repository. */
export class Git {
  constructor(
    readonly directory: string,
    private readonly env: NodeJS.ProcessEnv = process.env,
    /** Out of reach of the terminal's Ctrl-C, which must let a node finish its tasks. */
    private readonly isDetached = false,
  ) {}

  /** Git that reads no configuration but that of `gitDirectory`, which no task writes to. */
  static isolated(gitDirectory: string): Git {
    const [name, email] = ["Spokes", "spokes@localhost"];
    const env = {
      PATH: process.env.PATH,
      GIT_DIR: gitDirectory,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_LITERAL_PATHSPECS: "1",
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
    };
    return new Git(gitDirectory, env, true);
  }

  with(env: NodeJS.ProcessEnv, directory = this.directory): Git {
    return new Git(directory, { ...this.env, ...env }, this.isDetached);
  }

  async call(
    args: string[],
    { input = "", encoding = "utf8", accept = [], isStrict, maxBytes = Infinity }: GitOptions = {},
  ): Promise<{ stdout: Buffer; exitCode: number }> {
    const child = spawn("git", args, { cwd: this.directory, env: this.env, detached: this.isDetached });
    child.stdin.on("error", () => {}).end(input, encoding);
    let bytes = 0;
    child.stdout.on("data", (chunk: Buffer) => (bytes += chunk.length) > maxBytes && child.kill());
    const [stdout, stderr, [exitCode]] = await Promise.all([
      buffer(child.stdout),
      text(child.stderr),
      once(child, "close") as Promise<[number]>,
    ]).catch((error: Error) => {
      throw new SpokesError(
        "invalid",
        `Cannot run git in ${this.directory} (${error.message}). Install git, and check the folder.`,
      );
    });
    const hasFailed = exitCode !== 0 && !accept.includes(exitCode) && bytes <= maxBytes;
    if (hasFailed || (isStrict && stderr !== "")) throw new GitError(args, stderr);
    return { stdout, exitCode };
  }

  /** Its output, without the last newline. */
  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await this.call(args, options)).stdout.toString().replace(/\n$/, "");
  }

  /** For a command given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.call(args, options)).stdout.toString(options?.encoding).split("\0").filter(Boolean);
  }

  /** The commit that `revision` names here, if there is one. */
  async resolve(revision: string): Promise<string | undefined> {
    return (
      (await this.run(["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`], {
        accept: [1],
      })) || undefined
    );
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (await this.call(["merge-base", "--is-ancestor", ancestor, commit], { accept: [1] })).exitCode === 0;
  }
}
