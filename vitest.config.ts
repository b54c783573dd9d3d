import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{protocol,common,hub,nodes,cli,scripts,tests}/**/*.test.ts"],
    // Generous on purpose: a timeout only ends a hung test, and never measures speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    maxWorkers: 2,
  },
});
