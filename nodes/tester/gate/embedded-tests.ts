// Tests that live in the source file that they test: Rust's test modules, Vitest's in-source tests, and doc tests.

/** Top-level tests. Each is one line, or ends at the brace in the first column. */
const RUST_ITEM =
  /^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b)[^\n]*?\]\s*(?:#\[[^\n]*\]\s*)*(?:[^\n]*[;}][ \t]*\r?$|[^]*?^\})/gm;
const VITEST_BLOCK = /^if \(import\.meta\.vitest\)(?:[^\n]*[;}][ \t]*\r?$|[^]*?^\})/gm;

const RUST_NESTED_MODULE = /^([ \t]+)#\[cfg\(test\)\]\s*mod \w+ \{[^]*?^\1\}/gm;
const RUST_ITEM_DOC = /(?:^[ \t]*\/\/\/.*\r?\n)+/gm;
const RUST_MODULE_DOC = /(?:^[ \t]*\/\/!.*\r?\n)+/gm;
const PYTHON_STRING = /[rR]?("""|''')[^]*?\1/g;

/** Gives `host` with the tests that `donor` has. */
type Swap = (host: string, donor: string) => string;

/** For tests that work anywhere at the top level. */
function atTheEnd(pattern: RegExp): Swap {
  return (host, donor) => {
    const [own = "", wanted = ""] = [host, donor].map((source) => source.match(pattern)?.join("\n"));
    return own === wanted ? host : `${host.replace(pattern, "")}\n${wanted}\n`;
  };
}

/** For tests that belong where they are: each that only the donor has takes the place of one that only the host has. */
function inPlace(pattern: RegExp, sign: RegExp): Swap {
  return (host, donor) => {
    const testsIn = (source: string): string[] => source.match(pattern)?.filter((text) => sign.test(text)) ?? [];
    const isInHost = tally(testsIn(host));
    const isInDonor = tally(testsIn(donor));
    const missing = testsIn(donor).filter((text) => !isInHost(text));
    let next = 0;
    return host.replace(pattern, (text) => (sign.test(text) && !isInDonor(text) ? (missing[next++] ?? text) : text));
  };
}

/** The function that it gives says yes once for each copy of a text. */
function tally(texts: string[]): (text: string) => boolean {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return (text) => {
    const count = counts.get(text) ?? 0;
    counts.set(text, count - 1);
    return count > 0;
  };
}

const RUST_EXAMPLE = /```|~~~/;
const SWAPS: [path: RegExp, ...swaps: Swap[]][] = [
  [
    /\.rs$/,
    atTheEnd(RUST_ITEM),
    inPlace(RUST_NESTED_MODULE, /#\[/),
    inPlace(RUST_ITEM_DOC, RUST_EXAMPLE),
    inPlace(RUST_MODULE_DOC, RUST_EXAMPLE),
  ],
  [/\.py$/, inPlace(PYTHON_STRING, />>> /)],
  [/\.[cm]?[jt]sx?$/, atTheEnd(VITEST_BLOCK)],
];

export function swapEmbeddedTests(path: string, host: string, donor: string): string {
  const [, ...swaps] = SWAPS.find(([pattern]) => pattern.test(path)) ?? [];
  return swaps.reduce((source, swap) => swap(source, donor), host);
}
