// Which part of a setup command only installs dependencies. A stale build could pass tests falsely, so no other part is reused.
import { hash } from "node:crypto";
import { dirname, join, normalize } from "node:path/posix";
import type { Snapshot } from "../git/snapshot.ts";

const FLAGS = String.raw`( --?[\w-]+(=[\w@:/.,-]+)?)*`;
/** A name, a version or a requirements file; a path only with `-e`, which links to the source and does not copy it. */
const PIP_ARGUMENTS = String.raw`( (-e \.[\w/[\],-]*|-[rc] [\w./-]+\.txt|(--find-links|-f)[ =][\w./-]+|--?[\w-]+|\w[\w.[\],=-]*))+`;

const INSTALL = new RegExp(
  `^(${[
    `(npm (ci|install|i)|pnpm (install|i)|yarn( install)?|bun install|uv sync|poetry install)${FLAGS}`,
    String.raw`python[\d.]* -m venv${FLAGS} \.?venv`,
    String.raw`\.?venv/bin/(python3? -m )?pip install${PIP_ARGUMENTS}`,
  ].join("|")})$`,
);

/** These make an installer copy the repository's own source. */
const COPIES_SOURCE = /--install-links|--no-editable/;

/** A requirement that is a path in the repository, and not linked with `-e`. */
const COPIED_REQUIREMENT = /file:|^\s*(?!-|.*:\/\/)(\.|[^;]*\/)/;
/** A backend that compiles the source, or a dependency on a path that is not linked. */
const COPIED_IN_PYPROJECT =
  /maturin|scikit-build|mesonpy|file:|root:uri|editable\s*=\s*false|^(?!.*(editable|develop)\s*=\s*true).*\bpath\s*=/m;

/** All that an installer reads. */
const INSTALL_INPUTS =
  /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|\.pnpmfile\.cjs|bun\.lockb?|(yarn|uv|poetry)\.lock|\.(npmrc|yarnrc|yarnrc\.yml|nvmrc|python-version)|pyproject\.toml|setup\.(py|cfg)|go\.(mod|sum)|Cargo\.(toml|lock)|.*(requirements|constraints).*\.txt|.*\.(patch|prisma|tgz|whl|tar\.gz))$/;

export const DEPENDENCY_FOLDER = /(^|\/)(node_modules|\.?venv|[^/]+\.egg-info)\/$/;

export function splitSetup(command: string): { install: string; rest: string } {
  const parts = /[;|\n]/.test(command) ? [] : command.split("&&").map((part) => part.trim());
  const firstOther = parts.findIndex((part) => !INSTALL.test(part) || COPIES_SOURCE.test(part));
  const count = firstOther < 0 ? parts.length : firstOther;
  if (count === 0) return { install: "", rest: command };
  return { install: parts.slice(0, count).join(" && "), rest: command.split("&&").slice(count).join("&&").trim() };
}

/** Names what the install gives, or nothing where that could depend on the repository's source. */
export async function installKey(install: string, snapshot: Snapshot): Promise<string | undefined> {
  const lists = new Set([...install.matchAll(/ -[rc] (\S+)/g)].map(([, path]) => normalize(path!)));
  for (const list of lists) {
    for (const line of (await snapshot.read(list)).split("\n")) {
      const included = /^\s*(?:-[rc]|--requirement|--constraint)[\s=]*(\S+)/.exec(line)?.[1];
      if (included) lists.add(join(dirname(list), included));
      else if (COPIED_REQUIREMENT.test(line.replace(/(^|\s)#.*/, ""))) return undefined;
    }
  }
  const inputs = [...snapshot.paths(INSTALL_INPUTS), ...lists];
  for (const path of inputs) if (await readsSource(install, path, snapshot)) return undefined;
  const blobs = inputs.map((path) => [path, snapshot.files.get(path)?.blob]);
  // An editable install notes which packages there are.
  const packages = snapshot.paths(/^(src\/)?[^/]+\/__init__\.py$/);
  return hash("sha256", JSON.stringify([install, process.version, blobs, packages]));
}

async function readsSource(install: string, path: string, snapshot: Snapshot): Promise<boolean> {
  const matches = async (pattern: RegExp): Promise<boolean> => pattern.test(await snapshot.read(path));
  if (path.endsWith("pyproject.toml")) return matches(COPIED_IN_PYPROJECT);
  if (/(^|\/)\.npmrc$/.test(path)) return matches(/install-links|inject/);
  if (!path.endsWith("package.json")) return false;
  const runsScripts =
    !install.includes("--ignore-scripts") &&
    (await matches(/"((pre|post)?install|prepare)"\s*:\s*"(?!(husky( install)?|patch-package)")/));
  // npm links a `file:` folder; the others copy it.
  return runsScripts || (!install.startsWith("npm") && (await matches(/"file:|"injected"/)));
}
