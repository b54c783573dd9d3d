import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { network } from "../../../../tests/support/network.ts";
import { commitFiles, git, repository } from "../../../../tests/support/repository.ts";
import { writeFiles } from "../../../../tests/support/scratch.ts";
import { testerCapabilities } from "../../tester.ts";

/** By path: the new text, a function of the old text, or null to delete the file. */
export type Edits = Record<string, string | null | ((text: string) => string)>;

export function replace(from: string | RegExp, to: string) {
  return (text: string) => {
    const edited = text.replace(from, () => to);
    if (edited === text) throw new Error(`The fixture has no ${from}.`);
    return edited;
  };
}

export const append = (more: string) => (text: string) => `${text}${more}\n`;
export const prepend = (more: string) => (text: string) => `${more}\n${text}`;

/** A hub, a tester and a repository of `files`. `suite` is the part of the input that every call shares. */
export async function tester(files, suite, options = {}) {
  const net = await network();
  const node = await net.node(testerCapabilities(options), { slots: 1 });
  const directory = repository(files);
  const base = await net.send(directory);

  function commit(edits: Edits, parent = base) {
    git(directory, "checkout", "--quiet", "--detach", parent.commit);
    for (const [path, edit] of Object.entries(edits)) {
      const file = join(directory, path);
      if (edit === null) rmSync(file);
      else writeFiles(directory, { [path]: typeof edit === "string" ? edit : edit(readFileSync(file, "utf8")) });
    }
    commitFiles(directory, {});
    return net.send(directory);
  }

  const run = (repo, input = {}): Promise<any> => net.hub.call("run_tests", { ...suite, repo, ...input });

  /** The gate's word on `edits`, made on top of `parent`. */
  const judge = async (edits: Edits, input = {}, parent = base) =>
    run(await commit(edits, parent), { bases: [{ commit: parent.commit }], ...input });

  return { net, node, base, commit, run, judge };
}
