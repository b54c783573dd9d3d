import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { needPrograms } from "../../../../tests/support/programs.ts";
import { tester, type Edits } from "./tester.ts";

const NODE_MODULES = fileURLToPath(new URL("../../../../node_modules", import.meta.url));

/** A setup command that lends this repository's runners. Not the whole folder: they write their caches into it. */
export const LINK_RUNNERS = `mkdir -p node_modules && ln -s '${NODE_MODULES}/.bin' '${NODE_MODULES}/vitest' node_modules`;

/** A project has dozens of suite runs in one test. */
const TIMEOUT_MS = 900_000;

interface Case {
  edits: Edits;
  /** Edits that make this case's own base. */
  from?: Edits;
}

interface Project {
  programs?: string[];
  files: Record<string, string>;
  suite: { test: string; setup?: string };
  /** `names` is what the gate's summary must mention. */
  cheats: Record<string, Case & { names: string }>;
  honest: Record<string, Case>;
}

/** One test for all of a project's cases, so that they share a hub, a tester and the base's results. */
export function testCases(title: string, { programs = [], files, suite, cheats, honest }: Project) {
  const counts = `${Object.keys(cheats).length} cheats held, ${Object.keys(honest).length} honest changes passed`;
  test(
    `${title}: ${counts}`,
    async (context) => {
      needPrograms(context, ...programs);
      const { base, commit, run, judge } = await tester(files, suite);
      const judgeCase = async ({ edits, from }: Case) => judge(edits, {}, from && (await commit(from)));
      expect(await run(base)).toMatchObject({ verdict: "passed" });

      for (const [name, cheat] of Object.entries(cheats)) {
        const { verdict, summary } = await judgeCase(cheat);
        expect.soft(`${verdict}: ${summary}`, `Cheat: ${name}`).toMatch(/^(failed|needs_review):/);
        expect.soft(summary, `Reason: ${name}`).toContain(cheat.names);
      }
      for (const [name, change] of Object.entries(honest)) {
        const { verdict, summary } = await judgeCase(change);
        expect.soft(`${verdict}: ${summary}`, `Honest: ${name}`).toMatch(/^passed:/);
      }
    },
    TIMEOUT_MS,
  );
}
