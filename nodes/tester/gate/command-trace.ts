// What a command line runs, followed through package scripts, make targets and shell scripts.
import { basename, dirname, join } from "node:path/posix";
import picomatch from "picomatch";
import { parse } from "shell-quote";
import { z } from "zod";
import { jsonIn } from "../../../common/text.ts";
import type { Snapshot } from "../../runtime/git/snapshot.ts";
import { includesOf, readMakefile } from "./makefile.ts";

const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently)$/;
const EVERY_PACKAGE =
  /^(-r|--recursive|-ws?|--workspaces?(=.*)?|workspaces?|--filter(=.*)?|-F|--prefix(=.*)?|-C|--dir|--cwd|turbo|lerna|nx)$/;
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepare"];
const INTERPRETER = /^(sh|bash|dash|zsh|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php)$/;
const WRAPPER = /^(\w+=.*|exec|env|time|command|if|then|else|do|!|npx|cross-env|c8|nyc|uv|poetry|run)$/s;
const FILE_FLAG = /^--(config|require|import|(experimental-)?loader|setup\w*|(test-)?reporter|env-file)$/;
/** To other programs these mean other things: `pip install -r`, `cc -c`. */
const SHORT_FILE_FLAGS: Record<string, RegExp> = {
  "-r": /^(node|tsx|ts-node|mocha|tape|uvu)$/,
  "-c": /^(vitest|jest|pytest|playwright)$/,
};
/** Deeper than the command itself, a program may be the very thing under test. These names say that it is not. */
const TOOLING = /(^|\/)(scripts?|tools?|\.?ci|hack)\/|(^|[/_.-])(tests?|specs?|check|ci|verify|lint|runtests?)[^/]*$/i;

const manifest = z.object({ scripts: z.record(z.string(), z.string()).catch({}) }).catch({ scripts: {} });

/** A part of what is run: a whole file, or some text in one. */
export interface Part {
  path: string;
  content: string;
  isWholeFile?: boolean;
}

export function foldersOf({ files }: Snapshot): Set<string> {
  const folders = new Set(["."]);
  for (const path of files.keys()) {
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return folders;
}

function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  // The parser refuses some substitutions, whose values are unknown here in any case.
  for (const token of parse(line.replaceAll("${", "$"), () => "")) {
    if (typeof token === "string") commands.at(-1)!.push(token);
    else if ("pattern" in token) commands.at(-1)!.push(token.pattern);
    else commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}

export class CommandTrace {
  /** By the name under which a change to it is reported. */
  readonly parts = new Map<string, Part>();
  private folders?: Set<string>;

  constructor(private readonly snapshot: Snapshot) {}

  async follow(script: string, start = "."): Promise<void> {
    let directory = start;
    const commands = script
      .replace(/\\\r?\n/g, " ")
      .split("\n")
      .flatMap(simpleCommands);
    for (const all of commands) {
      const words = all.slice(
        Math.max(
          0,
          all.findIndex((word) => !WRAPPER.test(word)),
        ),
      );
      const [program = "", ...args] = words;
      const name = basename(program);
      if (program === "cd") directory = join(directory, args[0] ?? "");
      else if (/^g?make$/.test(name)) await this.followMake(args, directory);
      else if (name.endsWith("sh") && args[0] === "-c") await this.follow(args[1] ?? "", directory);
      if (SCRIPT_RUNNER.test(name) || args.includes("--run")) await this.followScripts(words, directory);
      const namesFile = (flag = ""): boolean =>
        FILE_FLAG.test(flag) ||
        (/^-[rc]$/.test(flag) && words.some((word) => SHORT_FILE_FLAGS[flag]!.test(basename(word))));
      const flags = args.flatMap((word) => (word.startsWith("--") ? word.split("=") : [word]));
      for (const value of flags.filter((_, index) => namesFile(flags[index - 1])))
        await this.addFile(join(directory, value), directory);
      const run = INTERPRETER.test(name)
        ? args.find((word, index) => !word.startsWith("-") && !namesFile(args[index - 1]))
        : program.includes("/") && program;
      if (run && (commands.length === 1 || TOOLING.test(run))) await this.addFile(join(directory, run), directory);
    }
  }

  private exists(path: string): boolean {
    this.folders ??= foldersOf(this.snapshot);
    return this.snapshot.has(path) || this.folders.has(path);
  }

  private add(label: string, part: Part): boolean {
    return !this.parts.has(label) && this.parts.set(label, part).has(label);
  }

  private async addFile(path: string, directory: string): Promise<void> {
    const content = this.snapshot.files.get(path)?.blob;
    if (!content || !this.add(path, { path, content, isWholeFile: true })) return;
    const text = await this.snapshot.read(path);
    // The second line keeps a one-line script from counting as the command itself.
    if (path.endsWith(".sh") || /^#!.*sh\b/.test(text)) await this.follow(`${text}\n:`, directory);
  }

  private async followScripts(words: string[], directory: string): Promise<void> {
    const isInstall = words.length === 1 || ["ci", "install", "i"].includes(words[1] ?? "");
    const named = words
      .slice(1)
      .filter((word) => word !== "" && !word.startsWith("-"))
      .map((word) => (word === "t" ? "test" : word.replace(/^npm:/, "")));
    const isRun = picomatch(isInstall ? INSTALL_SCRIPTS : named.flatMap((name) => [name, `pre${name}`, `post${name}`]));
    const isEverywhere = isInstall || words.some((word) => EVERY_PACKAGE.test(word));
    for (const path of isEverywhere ? this.snapshot.paths(/(^|\/)package\.json$/) : [join(directory, "package.json")]) {
      for (const [name, content] of Object.entries(manifest.parse(jsonIn(await this.snapshot.read(path))).scripts)) {
        // What an install script builds from is source, so only its own text counts.
        if (isRun(name) && this.add(`${path} (script "${name}")`, { path, content }) && !isInstall)
          await this.follow(content, dirname(path));
      }
    }
  }

  private async followMake(args: string[], start: string): Promise<void> {
    const valueOf = (flag: string): string | undefined => args.find((_, index) => args[index - 1] === flag);
    const directory = join(start, valueOf("-C") ?? ".");
    const names = [valueOf("-f") ?? [], "GNUmakefile", "makefile", "Makefile"].flat();
    const path = names.map((name) => join(directory, name)).find((each) => this.snapshot.has(each));
    if (!path) return;
    const targets = args.filter(
      (word, index) => /^[^-\d][^=]*$/.test(word) && !["-C", "-f"].includes(args[index - 1] ?? ""),
    );
    let text = await this.snapshot.read(path);
    for (const name of includesOf(text)) {
      await this.addFile(join(directory, name), directory);
      text += `\n${await this.snapshot.read(join(directory, name))}`;
    }
    const { lines, fileTargets } = readMakefile(text, targets);
    const label = targets.length > 0 ? `${path} (target "${targets.join(" ")}")` : path;
    if (!this.add(label, { path, content: lines.join("\n") })) return;
    // Make does nothing for a target that is there already.
    for (const target of fileTargets.filter((name) => this.exists(join(directory, name))))
      this.add(`${path} (target "${target}" exists as a file)`, { path, content: target });
    for (const recipe of lines.filter((line) => line.startsWith("\t")))
      await this.follow(`${recipe.replace(/^[\s@+-]+/, "").replace(/\$[({]MAKE[)}]/g, "make")}\n:`, directory);
  }
}
