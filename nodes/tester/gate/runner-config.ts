// The files that runners read by themselves, and the part of each that can change what a pass means.
import { stringify } from "safe-stable-stringify";
import { parse as parseToml } from "smol-toml";
import { jsonIn } from "../../../common/text.ts";

type Extract = (text: string) => unknown;

function linesMatching(pattern: RegExp): Extract {
  return (text) => text.match(pattern)?.map((line) => line.trim());
}

function without(pattern: RegExp, extract: Extract): Extract {
  return (text) => extract(text.replace(pattern, ""));
}

const lines = linesMatching(/\S.*/g);
/** Only comments that start a line are left out: any other could be a part of a string. */
const javaScript = without(/^[ \t]*(\/\*[^]*?\*\/|\/\/.*)/gm, lines);
/** Indentation has a meaning in YAML, INI and Python. */
const plainText: Extract = (text) => text.match(/^[ \t]*[^\s#].*/gm);

/** To declare a marker selects nothing and skips nothing. */
const INI_MARKERS = /^markers\s*=.*(\r?\n[ \t].*)*/gm;
const TOML_MARKERS = /\.markers\.\d+=/;

/** Each value as a line, such as `tool.pytest.addopts="-x"`. */
function flatten(value: unknown, path = ""): string[] {
  if (typeof value !== "object" || value === null) return [`${path.slice(0, -1)}=${stringify(value)}`];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, `${path}${key}.`));
}

function settings(parse: (text: string) => unknown, ...patterns: RegExp[]): Extract {
  const matters = (line: string): boolean => patterns.some((pattern) => pattern.test(line)) && !TOML_MARKERS.test(line);
  return (text) => flatten(parse(text)).filter(matters).sort();
}

/** What cannot be parsed here may still be read by the runner, so all of it counts. */
function toml(text: string): unknown {
  try {
    return parseToml(text);
  } catch {
    return { unreadable: text };
  }
}

/** A dependency that comes from elsewhere than the registry can be a runner that passes everything. */
const DIVERTED_RUNNER =
  /^(\w*[dD]ependencies|overrides|resolutions|pnpm)\.(.*\.)?(@?(vitest|jest)[\w/-]*|mocha|chai|expect|ava|tape?|uvu|node)="(file|link|npm|git|http|portal|patch|\.)/;
const CARGO_SWITCH =
  /^(?!bench\.|example\.).*\.(harness|test|doctest|autotests|debug-assertions|overflow-checks)=false$/;
/** Fixtures are test code, and are judged with the tests. These decide what runs, and what counts as a pass. */
const PYTEST_HOOK =
  /^(def pytest_(runtest|pyfunc|\w*collect|session|cmdline|report_test)|collect_ignore|pytest_plugins).*(\r?\n([ \t)\]].*)?$)*/gm;

const CONFIGURATION: [fileName: RegExp, extract: Extract][] = [
  [/^(\.(mocharc|nycrc)\.ya?ml|\.taprc|spokes\.ya?ml|bunfig\.toml)$/, plainText],
  [/^(vite|vitest|jest|ava|playwright|karma)\.(config|conf|workspace|projects)(\.\w+)+$/, javaScript],
  [/^\.(mocharc|c8rc|nycrc)(\.\w+)?$/, javaScript],
  [/^package\.json$/, settings(jsonIn, /^(jest|mocha|ava|tap|c8|nyc)[.=]/, DIVERTED_RUNNER)],
  [
    /^\.(npmrc|yarnrc|yarnrc\.yml)$/,
    linesMatching(/^.*(script-?shell|node-?options|ignore-?scripts|if-present|yarn-?path).*$/gim),
  ],
  [/^((site|user)customize\.py|.*\.pth|noxfile\.py)$/, plainText],
  [/^\.?pytest\.ini$/, without(INI_MARKERS, plainText)],
  [
    /^(pyproject|\.?pytest)\.toml$/,
    settings(toml, /^(pytest|tool\.(pytest|tox)|project\.entry-points\.pytest11|unreadable)[.=]/),
  ],
  [
    /^(setup\.cfg|tox\.ini)$/,
    without(INI_MARKERS, linesMatching(/^\[(tool:pytest|pytest|testenv[^\]]*)\](\r?\n(?!\[).*)*/gm)),
  ],
  [/^conftest\.py$/, linesMatching(PYTEST_HOOK)],
  [/^Cargo\.toml$/, settings(toml, /^(patch|replace|unreadable)[.=]/, CARGO_SWITCH)],
  [/^go\.(mod|work)$/, linesMatching(/^.*=>.*$/gm)],
];

/** Anything here takes the place of a runner, or of what starts it. */
const SHADOWING =
  /(^|\/)(node_modules\/(\.bin|@?vitest|@?jest|mocha|chai|expect)|\.?venv\/|\.cargo\/config)|^(_?pytest|unittest)(\.py$|\/)/;

export function isShadowing(path: string): boolean {
  return SHADOWING.test(path);
}

/** A way to read what matters to a runner in a file of this name, if anything does. */
export function configurationReader(fileName: string): ((text: string) => string | undefined) | undefined {
  const [, extract] = CONFIGURATION.find(([pattern]) => pattern.test(fileName)) ?? [];
  return extract && ((text) => stringify(extract(text)));
}
