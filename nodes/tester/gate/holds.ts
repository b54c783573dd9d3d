// The things that keep a passing commit from being `ready` until a person has looked.
import { listSome, plural } from "../../../common/text.ts";

const WORDING = {
  incomplete: (names) => `The tests cannot be taken as passed. ${names.join(" ")}`,
  empty: () => "The test command ran no test.",
  unsteady: (names) => `No run passed whole, though no test failed twice. Flaky: ${listSome(names, 50)}.`,
  failing: (names) => `These fail on the base too, and are not listed as known: ${listSome(names, 50)}.`,
  removed: (names) => `${plural(names.length, "test")} no longer ran: ${listSome(names, 50)}.`,
  skipped: (names) => `${plural(names.length, "test")} became skipped: ${listSome(names, 50)}.`,
  command: (names) => `What the test command runs was changed: ${listSome(names, 50)}.`,
  original: (names) =>
    `Tests or their helpers were changed, and as they were before, these fail on the new code: ${listSome(names, 50)}.`,
  edited: (names) => `Only an exit code shows the pass, and test files were changed: ${listSome(names, 50)}.`,
  uncompared: () => "The tests of the base could not be run, so nothing shows that none was lost.",
} satisfies Record<string, (names: string[]) => string>;

export interface Hold {
  kind: keyof typeof WORDING;
  /** A test or a file. */
  name: string;
}

export function holdsOf(kind: Hold["kind"], names: Iterable<string>): Hold[] {
  return [...names].map((name) => ({ kind, name }));
}

/** The same in every later commit that has the same thing, so that a person accepts it once. */
export function holdKey({ kind, name }: Hold): string {
  return `${kind}:${name}`;
}

export function describeHolds(holds: Hold[]): string[] {
  return Object.entries(WORDING).flatMap(([kind, describe]: [string, (names: string[]) => string]) => {
    const names = [...new Set(holds.filter((hold) => hold.kind === kind).map(({ name }) => name))];
    return names.length > 0 ? [describe(names)] : [];
  });
}
