// When a limit ends, read from the words of the agent that has met it.
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
/** Such failures use up no attempts, so only the rest keeps them from coming in a storm. */
const SHORTEST_MS = 5000;
/** Nothing tells the hub when credits are added, or when a time was misread. */
const LONGEST_MS = 7 * DAY_MS;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** Up to where the time begins, in prose, a header or a JSON field. */
const CUE = /(?:try again|retry|resets?)(?:[ _-]?(?:in|after|at|on|delay|seconds))*[\s"':=\\]*|limit reached\|/gi;
const SPAN =
  /(\d+(?:\.\d+)?) ?(ms|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)(?![a-z])(?:,? (?:and )?)?/giy;
const EPOCH = /^(\d{10})(?:\d{3})?\b/;
const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::[\d.]*\d)?) ?(Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?/;
const HTTP_DATE = /^\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT/;
const CLOCK =
  /^(?:(?<month>[a-z]{3})[a-z]* (?<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?(?:at )?)?(?<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?<minute>\d\d))?\s?(?<half>[ap]m)?/i;

/** The first time still to come that the text names. */
export function msUntilReset(text: string, nowMs: number = Date.now()): number | undefined {
  for (const { 0: cue, index } of text.matchAll(CUE)) {
    const rest = text.slice(index + cue.length, index + cue.length + 100);
    const moment = readStamp(rest) ?? readClock(rest, nowMs);
    const ms = moment === undefined ? readSpan(cue, rest) : moment - nowMs;
    if (ms > 0) return Math.min(Math.max(Math.ceil(ms), SHORTEST_MS), LONGEST_MS);
  }
  return undefined;
}

function readSpan(cue: string, text: string): number {
  const spans = [...text.matchAll(SPAN)].map(([, count, unit = ""]) => {
    const initial = /^(ms|milli)/i.test(unit) ? "ms" : unit.charAt(0).toLowerCase();
    return Number(count) * (UNIT_MS[initial] ?? 0);
  });
  if (spans.length > 0) return spans.reduce((sum, ms) => sum + ms);
  return /retry[_-]after|seconds/i.test(cue) ? parseFloat(text) * 1000 : 0;
}

function readStamp(text: string): number | undefined {
  const [epoch, httpDate, dateTime] = [EPOCH, HTTP_DATE, DATE_TIME].map((form) => form.exec(text));
  if (epoch) return Number(epoch[1]) * 1000;
  if (httpDate) return Date.parse(httpDate[0]);
  if (!dateTime) return undefined;
  const [, date, time, utc, sign, hours = "", minutes = "00"] = dateTime;
  return Date.parse(`${date}T${time}${sign ? `${sign}${hours.padStart(2, "0")}:${minutes}` : utc ? "Z" : ""}`);
}

/** In the node's time zone, which is the agent's too. */
function readClock(text: string, nowMs: number): number | undefined {
  const clock = CLOCK.exec(text)?.groups;
  if (!clock) return undefined;
  const { month, day, year, hour, minute = "0", half } = clock;
  const moment = new Date(nowMs);
  if (month) {
    if (!MONTHS.includes(month.toLowerCase())) return undefined;
    moment.setFullYear(Number(year ?? moment.getFullYear()), MONTHS.indexOf(month.toLowerCase()), Number(day));
  }
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hour);
  // The seconds are left out, so the limit may last to the end of that minute.
  moment.setHours(hours, Number(minute) + 1, 0, 0);
  // A time that has only just gone by means a reset that is late, not the next one.
  const agoMs = nowMs - moment.getTime();
  if (!month && agoMs > HOUR_MS) moment.setDate(moment.getDate() + 1);
  if (month && !year && agoMs > 180 * DAY_MS) moment.setFullYear(moment.getFullYear() + 1);
  return moment.getTime();
}
