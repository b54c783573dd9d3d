import { resolve } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../tests/support/scratch.ts";
import { pinData } from "./data-directory.ts";
import { PRESETS } from "./presets.ts";

function node() {
  const [directory, log] = [scratch(), { info: vi.fn() }];
  return { log, pin: (environment) => pinData({ directory, log, launcher: { environment } }, PRESETS.codebuddy) };
}

test("keeps the first home and data directory until the variable names another", async () => {
  const { pin, log } = node();
  const first = { home: "/first", directory: "/first/.codebuddy" };
  expect(await pin({ HOME: "/first" })).toEqual(first);
  expect(await pin({ HOME: "/second" })).toEqual(first);

  await pin({ HOME: "/second", CODEBUDDY_CONFIG_DIR: "/chosen" });
  expect(log.info).toHaveBeenLastCalledWith(expect.stringMatching(/to \/chosen.*was \/first\/.codebuddy/));
  expect(await pin({ HOME: "/third" })).toMatchObject({ home: "/second", directory: "/chosen" });
});

test("resolves a relative directory once", async () => {
  const { pin } = node();
  const environment = { HOME: "/first", CODEBUDDY_CONFIG_DIR: "data" };
  const directory = resolve("data");
  await pin(environment);
  const cwd = vi.spyOn(process, "cwd").mockReturnValue("/elsewhere");
  onTestFinished(() => cwd.mockRestore());
  expect(await pin(environment)).toMatchObject({ directory });
});
