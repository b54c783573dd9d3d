import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { network } from "../../tests/support/network.ts";
import { commitFiles, git, repository } from "../../tests/support/repository.ts";
import { scratch, writeFiles } from "../../tests/support/scratch.ts";
import { LocalRepository } from "./local.ts";
import { chooseSettings } from "./settings.ts";

/** A node whose `edit` runs a shell line in a checkout, and commits. */
function editor(net, options = {}) {
  const handler = ({ repo, command }, task) =>
    task.withWorkspace(async (workspace) => {
      await workspace.checkout(await task.mirror(repo), repo.commit);
      const { excerpt } = await task.run({ command, directory: workspace.directory, phase: "agent" });
      return { printed: excerpt.trim(), ...(await workspace.commit("Edit")) };
    });
  return net.node({ edit: { effect: "pure", handler } }, options);
}

const bundleOf = async (net, { id, commit }) =>
  (await net.hub.connection.request("bundle.get", { repo_id: id, commit })).bundle;

test.for([
  ["a detached HEAD", (origin) => (git(origin, "checkout", "--quiet", "--detach", "HEAD~1"), origin)],
  ["a shallow clone", (origin, copy) => (git(copy, "clone", "--depth=1", `file://${origin}`, "."), copy)],
  ["a linked worktree", (origin, copy) => (git(origin, "worktree", "add", copy), copy)],
  ["a branch called spokes", (origin) => (git(origin, "branch", "spokes"), origin)],
  ["SHA-256", (_, copy) => (git(copy, "init", "--object-format=sha256"), commitFiles(copy, { a: "" }), copy)],
])("work goes out and comes back with %s", async ([, prepare]) => {
  const net = await network();
  await editor(net);
  const origin = repository();
  commitFiles(origin, { more: "" });
  const directory = prepare(origin, scratch());
  const repo = await net.send(directory);
  const { commit, printed } = await net.hub.call("edit", {
    repo,
    command: "git log -1 --format=%H; echo new > '新 file'",
  });
  const branch = await net.fetch(directory, { id: repo.id, commit });
  expect([printed, git(directory, "show", `${branch}:新 file`), git(directory, "fsck", "--no-dangling")]).toEqual([
    repo.commit,
    "new",
    "",
  ]);
});

test("only what is new travels, and an older commit needs no bundle", async () => {
  const net = await network();
  const directory = repository({ large: Buffer.from(crypto.getRandomValues(new Uint8Array(60_000))) });
  const skipped = commitFiles(directory, { one: "1" });
  commitFiles(directory, { two: "2" });
  const first = await net.send(directory);
  commitFiles(directory, { three: "3" });
  const { requires, blob } = await bundleOf(net, await net.send(directory));
  expect([requires, (await net.hub.blobs.getText(blob)).length < 1000]).toEqual([[first.commit], true]);
  git(directory, "reset", "--hard", skipped);
  const repo = await net.send(directory);
  await editor(net);
  expect([(await bundleOf(net, repo)).blob, (await net.hub.call("edit", { repo, command: "ls" })).printed]).toEqual([
    null,
    "large\none",
  ]);
});

test("a long chain is compacted, and an empty node rebuilds its end", async () => {
  const net = await network();
  const first = await editor(net);
  let repo = await net.send(repository());
  for (let count = 0; count < 35; count++)
    repo = { ...repo, commit: (await net.hub.call("edit", { repo, command: "echo >> lines" })).commit };
  await first.close();
  await editor(net, { id: "empty" });
  expect([
    (await bundleOf(net, repo)).depth,
    (await net.hub.call("edit", { repo, command: "git rev-list --count HEAD" })).printed,
  ]).toEqual([3, "36"]);
});

test("a commit has what the task did, forced files too, and nothing that git alone would rewrite", async () => {
  const net = await network();
  await editor(net);
  const directory = repository({ "run.bat": "a\r\nb\r\n", ".gitignore": "*.log\n" });
  writeFiles(directory, { ".gitattributes": "*.bat text eol=crlf\n" });
  git(directory, "add", ".gitattributes");
  git(directory, "commit", "--message", "Add attributes");
  const command = `touch run.bat stray.log kept.log; git add --force kept.log; d=$(printf 'caf\\351'); mkdir $d; touch $d/file`;
  const repo = await net.send(directory);
  expect((await net.hub.call("edit", { repo, command })).files).toEqual(["caf\uFFFD/file", "kept.log"]);
  expect((await net.hub.call("edit", { repo: await net.send(repository()), command: "ls" })).printed).toBe("README.md");
});

test("a checkout has the line ends that its own attributes ask for", async () => {
  const net = await network();
  await editor(net);
  // An old time keeps git from looking at the file again for reasons of its own.
  const command = "wc -c < file; touch -d 2020-01-01 file; echo '* text eol=crlf' > .gitattributes";
  const repo = await net.send(repository({ file: "a\n" }));
  const first = await net.hub.call("edit", { repo, command });
  const second = await net.hub.call("edit", { repo: { ...repo, commit: first.commit }, command });
  expect([first.printed, second.printed]).toEqual(["2", "3"]);
});

test("a read-only folder keeps nothing for the next task", async () => {
  const net = await network();
  await editor(net);
  const repo = await net.send(repository());
  await net.hub.call("edit", { repo, command: "mkdir locked; touch locked/file; chmod 555 locked" });
  expect(await net.hub.call("edit", { repo, command: "ls" })).toMatchObject({ printed: "README.md", files: [] });
});

test("no hook, filter or monitor that a task plants is run by the node, and nothing is left for the next task", async () => {
  const net = await network();
  await editor(net);
  const repo = await net.send(repository({ ".gitignore": "ignored\n", "tracked/file": "" }));
  const mark = join(scratch(), "ran");
  const plant = `for d in . nested tracked; do mkdir -p $d; git init -q $d; for k in core.fsmonitor filter.x.clean; do git -C $d config $k 'touch ${mark}; cat'; done; done`;
  const { files } = await net.hub.call("edit", {
    repo,
    command: `${plant}; echo '* filter=x' > .gitattributes; touch nested/file ignored`,
  });
  const { printed } = await net.hub.call("edit", { repo, command: "git status --short --ignored; ls -A . tracked" });
  expect([files, existsSync(mark), printed]).toEqual([
    [".gitattributes", "nested/file"],
    false,
    ".:\n.git\n.gitignore\ntracked\n\ntracked:\nfile",
  ]);
});

test.for([
  [/no commits/, (directory) => git(directory, "checkout", "--orphan", "new")],
  [
    /submodules \(vendor\/lib\)/,
    (directory) => (
      git(directory, "update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor/lib`),
      git(directory, "commit", "-m", "x")
    ),
  ],
  [/Git LFS \(a.bin\)/, (directory) => commitFiles(directory, { ".gitattributes": "*.bin filter=lfs", "a.bin": "" })],
])("a repository is refused at once: %s", async ([cause, spoil]) => {
  const directory = repository();
  spoil(directory);
  await expect((await LocalRepository.open(directory)).head()).rejects.toThrow(cause);
});

describe("the commands of a run", () => {
  const npm = (extra = {}) => JSON.stringify({ scripts: { test: "vitest" }, ...extra });
  async function choose(files, flags = {}) {
    const local = await LocalRepository.open(repository(files));
    const { values, sources } = await chooseSettings(local, (await local.head()).commit, flags);
    return [values.setup, sources.setup, values.test, sources.test];
  }

  test.for([
    [{ "package.json": npm() }, {}, [null, undefined, "npm test", "package.json"]],
    [
      { "package.json": `\uFEFF${npm()}`, "package-lock.json": "" },
      { test: "x" },
      ["npm ci", "package.json", "x", "--test"],
    ],
    [{ "package.json": npm(), "pnpm-lock.yaml": "" }, { setup: "" }, [null, undefined, "pnpm test", "package.json"]],
    [
      { "package.json": npm(), "spokes.yaml": "setup: a\r\ntest: b # note\r\n" },
      { test: "c" },
      ["a", "spokes.yaml", "c", "--test"],
    ],
    [{ "package.json": "{}", "go.mod": "" }, {}, ["go mod download", "go.mod", "go test ./...", "go.mod"]],
    [{ "pytest.ini": "", "spokes.yaml": "# nothing yet" }, {}, [null, undefined, "python3 -m pytest", "pytest.ini"]],
    [{ "requirements.txt": "" }, { test: "pytest" }, [null, undefined, "pytest", "--test"]],
    [{ Makefile: "test:\n\ttrue" }, {}, [null, undefined, "make test", "Makefile"]],
  ])("%j with flags %j", async ([files, flags, expected]) => {
    expect(await choose(files, flags)).toEqual(expected);
  });

  test.for([
    [{ a: "" }, /No test command.*--test/],
    [{ "package.json": npm({ scripts: { test: 'echo "Error: no test specified"' } }) }, /No test command/],
    [{ "spokes.yaml": "setup: x\ntset: y" }, /spokes.yaml:2: unknown key "tset". Did you mean "test"/],
    [{ "spokes.yaml": Buffer.from("\uFEFFtest: x", "utf16le") }, /not UTF-8/],
  ])("%j is refused", async ([files, message]) => {
    await expect(choose(files)).rejects.toThrow(message);
  });
});
