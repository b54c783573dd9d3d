import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Snapshot } from "../../runtime/git/snapshot.ts";
import type { Bench } from "../bench.ts";
import { swapEmbeddedTests } from "./embedded-tests.ts";

/** A commit with the code of `host`, and with `files` and the tests within `embedded` as `donor` has them. */
export async function withTestsOf(
  { mirror, workspace }: Bench,
  host: Snapshot,
  donor: Snapshot,
  files: string[],
  embedded: string[],
): Promise<string> {
  const index = join(workspace.root, "overlay-index");
  const git = mirror.git.with({ GIT_INDEX_FILE: index });
  const lines = files.map((path) => {
    const { mode = "0", blob = "0".repeat(host.commit.length) } = donor.files.get(path) ?? {};
    return `${mode} ${blob}\t${path}\0`;
  });
  for (const path of embedded.filter((each) => host.has(each))) {
    const input = swapEmbeddedTests(path, await host.read(path), await donor.read(path));
    const blob = await git.run(["hash-object", "-w", "--stdin"], { input });
    lines.push(`${host.files.get(path)!.mode} ${blob}\t${path}\0`);
  }
  await rm(`${index}.lock`, { force: true });
  await git.run(["read-tree", host.commit]);
  await git.run(["update-index", "-z", "--replace", "--index-info"], { input: lines.join("") });
  const tree = await git.run(["write-tree"]);
  // Where only tests have changed, this is the donor over again, whose results are known.
  const isDonor = tree === (await git.run(["rev-parse", `${donor.commit}^{tree}`]));
  return isDonor ? donor.commit : mirror.derive(tree, [host.commit], "Swap the tests");
}
