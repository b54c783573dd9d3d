import { expect, test } from "vitest";
import { msUntilReset } from "./resets.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const localNoon = new Date(2026, 11, 30, 12).getTime();
const utcNoon = Date.UTC(2026, 11, 30, 12);

test.for([
  ["Please try again in 2h 5m.", 2 * HOUR + 5 * MINUTE],
  ["try again in 1 day, 3 hours and 2 minutes", DAY + 3 * HOUR + 2 * MINUTE],
  ["Your quota will reset after 1h2m3s.", HOUR + 2 * MINUTE + 3000],
  ["Please retry in 34.5s", 34_500],
  ['{\\"retryDelay\\": \\"40s\\"}', 40_000],
  ["Retry-After: 120", 2 * MINUTE],
  ['{"resets_in_seconds":3600}', HOUR],
  ["Try again in 20ms.", 5000],
  ["Try again in 400 days.", 7 * DAY],
  ["exceeded retry limit; it resets at 3pm", 3 * HOUR + MINUTE],
  ["resets 12am (Europe/London)", 12 * HOUR + MINUTE],
  ["resets 9:30am", 21 * HOUR + 31 * MINUTE],
  ["resets at 15:00", 3 * HOUR + MINUTE],
  ["resets Jan 1, 1pm", 2 * DAY + HOUR + MINUTE],
  ["or try again at Jan 2nd, 2027 12:05 PM.", 3 * DAY + 6 * MINUTE],
  ["resets 11:55am", undefined],
  ["Try again later.", undefined],
  ["Retry 3 of 10", undefined],
  ["try again in a moment", undefined],
])("reads %j", ([text, ms]) => {
  expect(msUntilReset(text, localNoon)).toBe(ms);
});

test.for([
  `usage limit reached|${utcNoon / 1000 + 3600}`,
  `{"resetsAt":${utcNoon + HOUR}}`,
  '{"resetsAt":"2026-12-30T13:00:00.000Z"}',
  "It will reset at 2026-12-30 21:00:00 UTC+8.",
  "Retry-After: Wed, 30 Dec 2026 13:00:00 GMT",
])("reads the moment in %j, unless it has passed", (text) => {
  expect(msUntilReset(text, utcNoon)).toBe(HOUR);
  expect(msUntilReset(text, utcNoon + DAY)).toBeUndefined();
});
