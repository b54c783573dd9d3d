// The commands of a run: from flags, else spokes.yaml, else the manifest.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { configObject, parseConfig, readTextFile } from "../../common/config.ts";
import { Snapshot } from "../../nodes/runtime/git/snapshot.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { LocalRepository } from "./local.ts";
import { detectCommands } from "./manifests.ts";

const commandLine = z
  .string({ error: "must be one shell command line, as text. Join several with &&" })
  .overwrite((line) => line.replaceAll("\u00a0", " "))
  .trim();

const oneOrMore = z.union([z.array(z.string()), z.string().transform((one) => [one]), z.null().transform(() => [])], {
  error: 'must be a list of texts. Put quotes around one that has ": " in it',
});

const settingsFile = configObject({
  test: commandLine.min(1, "is empty").optional(),
  setup: commandLine.nullish(),
  reports: oneOrMore.optional(),
  known_failures: oneOrMore.optional(),
  max_fixes: z
    .preprocess(
      (count) => (typeof count === "string" && /^\d+$/.test(count) ? Number(count) : count),
      z.int().min(0).max(limits.fixes),
    )
    .optional(),
});

export type Settings = z.infer<typeof settingsFile>;

export interface ChosenSettings {
  values: Settings;
  /** Where the two commands came from. */
  sources: { test: string; setup?: string };
}

async function readSettingsFile(root: string): Promise<{ name: string; settings: Settings }> {
  const name = ["spokes.yaml", "spokes.yml"].find((each) => existsSync(join(root, each)));
  if (!name) return { name: "spokes.yaml", settings: {} };
  const path = join(root, name);
  return { name, settings: parseConfig(await readTextFile(path), path, settingsFile) };
}

export async function chooseSettings(
  repository: LocalRepository,
  commit: string,
  flags: Settings,
): Promise<ChosenSettings> {
  const { name, settings: file } = await readSettingsFile(repository.root);
  const given = (key: "test" | "setup"): [string | null | undefined, string] =>
    flags[key] === undefined ? [file[key], name] : [flags[key], `--${key}`];
  let [[test, testSource], [setup, setupSource]] = [given("test"), given("setup")];
  if (test === undefined || setup === undefined) {
    const detected = await detectCommands(await Snapshot.of(repository.git, commit));
    if (detected && setup === undefined && !(test !== undefined && detected.setupIsPrivate))
      [setup, setupSource] = [detected.setup, detected.manifest];
    if (detected && test === undefined) [test, testSource] = [detected.test, detected.manifest];
  }
  if (!test?.trim()) {
    throw new SpokesError(
      "invalid",
      `No test command was found for ${repository.root}. Give one with --test, or put \`test: CMD\` in spokes.yaml.`,
    );
  }
  return {
    values: {
      test,
      setup: setup || null,
      reports: flags.reports ?? file.reports,
      known_failures: [...(file.known_failures ?? []), ...(flags.known_failures ?? [])],
      max_fixes: flags.max_fixes ?? file.max_fixes,
    },
    sources: { test: testSource, setup: setup ? setupSource : undefined },
  };
}
