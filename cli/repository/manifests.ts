// How a repository is tested, as far as its committed manifests say.
import { z } from "zod";
import type { Snapshot } from "../../nodes/runtime/git/snapshot.ts";
import { SpokesError } from "../../protocol/errors.ts";

export interface Detected {
  manifest: string;
  test?: string;
  setup?: string;
  /** The setup is of use only to this test command, not to one that the user gives. */
  setupIsPrivate?: boolean;
}

const entries = z.record(z.string(), z.unknown()).catch({});
const packageJson = z.object({
  scripts: entries,
  dependencies: entries,
  devDependencies: entries,
  workspaces: z.unknown().optional(),
});

const NODE_LOCKS = [
  ["pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm test"],
  ["yarn.lock", "yarn install --frozen-lockfile", "yarn test"],
  ["bun.lock", "bun install --frozen-lockfile", "bun run test"],
  ["package-lock.json", "npm ci", "npm test"],
  ["npm-shrinkwrap.json", "npm ci", "npm test"],
] as const;

async function detectNode(files: Snapshot): Promise<Detected | undefined> {
  if (!files.has("package.json")) return undefined;
  let manifest: z.infer<typeof packageJson>;
  try {
    manifest = packageJson.parse(JSON.parse(await files.read("package.json")));
  } catch {
    throw new SpokesError(
      "invalid",
      "The committed package.json is not a JSON object. Mend it, or give --setup and --test.",
    );
  }
  const { scripts, dependencies, devDependencies, workspaces } = manifest;
  const needsPackages = workspaces !== undefined || Object.keys({ ...dependencies, ...devDependencies }).length > 0;
  const [, setup, test] = NODE_LOCKS.find(([lock]) => files.has(lock)) ?? [
    "",
    needsPackages ? "npm install --no-package-lock" : undefined,
    "npm test",
  ];
  const hasTests = typeof scripts.test === "string" && !scripts.test.includes("no test specified");
  return { manifest: "package.json", setup, test: hasTests ? test : undefined };
}

async function detectPython(files: Snapshot): Promise<Detected | undefined> {
  if (files.has("uv.lock")) return { manifest: "uv.lock", setup: "uv sync --locked", test: "uv run pytest" };
  if (files.has("poetry.lock")) return { manifest: "poetry.lock", setup: "poetry install", test: "poetry run pytest" };
  const requirements = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"].filter((name) =>
    files.has(name),
  );
  const manifest = ["pyproject.toml", "setup.py", "pytest.ini", "tox.ini", "conftest.py", ...requirements].find(
    (name) => files.has(name),
  );
  if (!manifest) return undefined;
  const isPackage =
    files.has("setup.py") ||
    (files.has("pyproject.toml") &&
      /^\[build-system\]|^dependencies\s*=\s*\[\s*["'#]/m.test(await files.read("pyproject.toml")));
  const installs = [...(isPackage ? ["-e ."] : []), ...requirements.map((name) => `-r ${name}`)];
  if (installs.length === 0) return { manifest, test: "python3 -m pytest" };
  const setup = `python3 -m venv .venv && .venv/bin/pip install pytest ${installs.join(" ")}`;
  return { manifest, setup, test: ".venv/bin/python -m pytest", setupIsPrivate: true };
}

async function detectMake(files: Snapshot): Promise<Detected | undefined> {
  return files.has("Makefile") && /^test\s*:/m.test(await files.read("Makefile"))
    ? { manifest: "Makefile", test: "make test" }
    : undefined;
}

/** The first manifest that has tests, or else the first that has a setup. */
export async function detectCommands(files: Snapshot): Promise<Detected | undefined> {
  const found = [
    await detectNode(files),
    files.has("Cargo.toml") ? { manifest: "Cargo.toml", test: "cargo test --no-fail-fast" } : undefined,
    files.has("go.mod") ? { manifest: "go.mod", setup: "go mod download", test: "go test ./..." } : undefined,
    await detectPython(files),
    await detectMake(files),
  ];
  return found.find((each) => each?.test) ?? found.find((each) => each?.setup);
}
