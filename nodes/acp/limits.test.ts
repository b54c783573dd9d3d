import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Deadlines } from "./limits.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("waits longer on a running tool than on silence", () => {
  const deadlines = new Deadlines({ idleMs: 1000 });
  deadlines.noteActivity(true);
  vi.advanceTimersByTime(1999);
  expect(deadlines.signal.aborted).toBe(false);
  deadlines.noteActivity(false);
  vi.advanceTimersByTime(1000);
  expect(deadlines.signal.reason.message).toContain("silent for 1 s");
});

test("ends a turn that never goes silent", () => {
  const deadlines = new Deadlines({ idleMs: 1000, timeoutMs: 5000 });
  setInterval(() => deadlines.noteActivity(false), 500);
  vi.advanceTimersByTime(5000);
  expect(deadlines.signal.reason.message).toContain("worked for 5 s");
});
