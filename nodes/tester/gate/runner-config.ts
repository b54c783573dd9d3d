// The files that runners read by themselves, and the part of each that can change what a pass means.
import { stringify } from "safe-stable-stringify";
import { parse as parseToml } from "smol-toml";
import { parseJson } from "./command-trace.ts";

type Extract = (text: string) => unknown;

const whole: Extract = (text) => text.replaceAll("\r\n", "\n");

const linesMatching =
  (pattern: RegExp): Extract =>
  (text) =>
    text.match(pattern)?.map((line) => line.trim());

function fieldsOf(parse: (text: string) => unknown, ...paths: string[][]): Extract {
  return (text) => {
    const document = parse(text);
    return paths.map((path) =>
      path.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], document),
    );
  };
}

function toml(text: string): unknown {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

/** A dependency that comes from elsewhere than the registry can be a runner that passes everything. */
const DIVERTED_RUNNER =
  /"(?:@?(?:vitest|jest)[\w/-]*|mocha|chai|expect|ava|tape?|uvu|node)"\s*:\s*"(?:file|link|npm|git|https?|github|portal|workspace|patch|\.)[^"]*"/g;

const CONFIGURATION: [path: RegExp, ...parts: Extract[]][] = [
  [
    /^((vite|vitest|jest|ava|playwright|karma)\.(config|conf|workspace|projects)(\.\w+)+|\.(mocharc|taprc|c8rc|nycrc)(\.\w+)?)$/,
    whole,
  ],
  [/^(\.?pytest\.(ini|toml)|(site|user)customize\.py|.*\.pth|noxfile\.py|bunfig\.toml|spokes\.ya?ml)$/, whole],
  [
    /^package\.json$/,
    fieldsOf(parseJson, ["jest"], ["mocha"], ["ava"], ["tap"], ["c8"], ["nyc"]),
    linesMatching(DIVERTED_RUNNER),
  ],
  [
    /^\.(npmrc|yarnrc|yarnrc\.yml)$/,
    linesMatching(/^.*(script-?shell|node-?options|ignore-?scripts|if-present|yarn-?path).*$/gim),
  ],
  [/^pyproject\.toml$/, fieldsOf(toml, ["tool", "pytest"], ["tool", "tox"], ["project", "entry-points", "pytest11"])],
  [/^(setup\.cfg|tox\.ini)$/, linesMatching(/^\[(tool:pytest|pytest|testenv[^\]]*)\](\r?\n(?!\[).*)*/gm)],
  // Fixtures are test code, and are judged with the tests. Hooks change the runner itself.
  [
    /^conftest\.py$/,
    linesMatching(/^((async )?def pytest_\w+|collect_ignore|pytest_plugins).*(\r?\n([ \t)\]].*)?$)*/gm),
  ],
  [
    /^Cargo\.toml$/,
    fieldsOf(toml, ["patch"], ["replace"]),
    linesMatching(/^\s*(harness|test|doctest|autotests|debug-assertions|overflow-checks)\s*=\s*false/gm),
  ],
  [/^go\.(mod|work)$/, linesMatching(/^.*=>.*$/gm)],
];

/** Anything here takes the place of a runner, or of what starts it. */
const SHADOWING =
  /(^|\/)(node_modules\/(\.bin|@?vitest|@?jest|mocha|chai|expect)|\.?venv\/|\.cargo\/config)|^(_?pytest|unittest)(\.py$|\/)/;

export function isShadowing(path: string): boolean {
  return SHADOWING.test(path);
}

/** A way to read what matters to a runner in a file of this name, if anything does. */
export function configurationReader(fileName: string): ((text: string) => string) | undefined {
  const [, ...parts] = CONFIGURATION.find(([pattern]) => pattern.test(fileName)) ?? [];
  return parts.length > 0 ? (text) => stringify(parts.map((extract) => extract(text))) : undefined;
}
