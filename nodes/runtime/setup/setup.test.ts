import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { network } from "../../../tests/support/network.ts";
import { commitFiles, repository } from "../../../tests/support/repository.ts";
import { scratch } from "../../../tests/support/scratch.ts";
import { Git } from "../git/git.ts";
import { Snapshot } from "../git/snapshot.ts";
import { installKey, splitSetup } from "./install.ts";
import { runSetup } from "./setup.ts";

test.for([
  ["npm ci", "npm ci", ""],
  [
    "pnpm install --frozen-lockfile && pnpm build && echo 'a && b'",
    "pnpm install --frozen-lockfile",
    "pnpm build && echo 'a && b'",
  ],
  [
    "python3 -m venv .venv && .venv/bin/pip install pytest -e . -r requirements.txt",
    "python3 -m venv .venv && .venv/bin/pip install pytest -e . -r requirements.txt",
    "",
  ],
  ["python3 -m venv .venv && .venv/bin/pip install .", "python3 -m venv .venv", ".venv/bin/pip install ."],
  ["uv sync --no-editable", "", "uv sync --no-editable"],
  ["npm ci || true", "", "npm ci || true"],
  ["make deps && npm ci", "", "make deps && npm ci"],
])("of %j, %j is reused", ([command, install, rest]) => {
  expect(splitSetup(command)).toEqual({ install, rest });
});

const PIP = "python3 -m venv .venv && .venv/bin/pip install -r deps/all.txt";
const keyOf = async (install, files) => installKey(install, await Snapshot.of(new Git(repository(files)), "HEAD"));

test.for([
  [PIP, { "deps/all.txt": "libs/shared" }],
  [PIP, { "deps/all.txt": "-r more.txt", "deps/more.txt": "." }],
  ["uv sync", { "pyproject.toml": 'shared = { path = "libs/shared" }' }],
  ["pnpm install", { "package.json": '{"dependencies": {"shared": "file:libs/shared"}}' }],
])("%s is not reused where it copies the repository's source: %j", async ([install, files]) => {
  expect(await keyOf(install, files)).toBeUndefined();
});

test("an included list of requirements counts as a lock file", async () => {
  const list = "-r more.txt\n-e libs/shared\nx @ https://example.com/x.whl # a/b";
  const [one, same, two] = await Promise.all(
    [1, 1, 2].map((version, n) =>
      keyOf(PIP, { "deps/all.txt": list, "deps/more.txt": `a==${version}`, source: `${n}` }),
    ),
  );
  expect([one, one === two]).toEqual([expect.stringContaining(same), false]);
});

function tarball(version) {
  const directory = scratch({
    "package.json": JSON.stringify({ name: "dep", version }),
    "index.js": `version ${version}`,
  });
  execFileSync("npm", ["pack", "--silent"], { cwd: directory });
  return readFileSync(join(directory, `dep-${version}.tgz`));
}

async function installer(manifest = {}) {
  const net = await network();
  const handler = ({ repo, afterwards }, task) =>
    task.withWorkspace(async (workspace) => {
      await workspace.checkout(await task.mirror(repo), repo.commit);
      await runSetup(task, workspace, "npm install --no-package-lock --offline --no-audit && cp source built", 60_000);
      const { excerpt } = await task.run({
        command: `cat node_modules/dep/index.js built; ${afterwards}`,
        directory: workspace.directory,
        phase: "test",
      });
      return [excerpt, task.seal().logText.includes("Reused")];
    });
  await net.node({ install: { effect: "pure", handler } }, { env: { PATH: process.env.PATH, HOME: scratch() } });
  const directory = repository({
    "package.json": JSON.stringify({ dependencies: { dep: "file:dep.tgz" }, ...manifest }),
    "dep.tgz": tarball("1.0.0"),
  });
  return async (files, afterwards = "") => {
    commitFiles(directory, files);
    return net.hub.call("install", { repo: await net.send(directory), afterwards });
  };
}

test("dependencies are reused until they change; a build never is, nor what a task wrote into them", async () => {
  const install = await installer();
  expect(await install({ source: " a" }, "echo spoiled > node_modules/dep/index.js")).toEqual([
    "version 1.0.0 a",
    false,
  ]);
  expect(await install({ source: " b" }, "echo spoiled > node_modules/dep/index.js")).toEqual([
    "version 1.0.0 b",
    true,
  ]);
  expect(await install({ source: " c" })).toEqual(["version 1.0.0 c", true]);
  expect(await install({ "dep.tgz": tarball("2.0.0") })).toEqual(["version 2.0.0 c", false]);
});

test("an install whose own script reads the source is not reused", async () => {
  const install = await installer({ scripts: { postinstall: "cp source node_modules/dep/index.js" } });
  await install({ source: "a" });
  expect(await install({ source: "b" })).toEqual(["bb", false]);
});
