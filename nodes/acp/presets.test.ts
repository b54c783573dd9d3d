import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratch } from "../../tests/support/scratch.ts";
import { checkAgent, findInstalledPreset } from "./presets.ts";

afterEach(() => vi.unstubAllEnvs());

test("finds a preset once its program is on PATH, and until then says how to install it", () => {
  const directory = scratch({ codebuddy: "" });
  vi.stubEnv("PATH", directory);
  expect(findInstalledPreset()).toBeUndefined();
  expect(() => checkAgent({ preset: "codebuddy" })).toThrow("npm install -g @tencent-ai/codebuddy-code");

  chmodSync(join(directory, "codebuddy"), 0o755);
  expect(findInstalledPreset()).toBe("codebuddy");
  expect(() => checkAgent({ preset: "codebuddy" })).not.toThrow();
});

test("refuses an unknown preset and an empty command", () => {
  expect(() => checkAgent({ preset: "constructor" })).toThrow('no agent preset "constructor". Choose codebuddy');
  expect(() => checkAgent({ command: " " })).toThrow("is empty");
});
