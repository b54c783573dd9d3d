// Failures that are the account's and not the task's: a lost login, a spent quota, a rate limit.
import { TaskError } from "../../protocol/errors.ts";
import type { AgentPreset } from "./presets/preset.ts";
import { msUntilReset } from "./resets.ts";

/** The graver first, since a spent quota often comes with the status of a rate limit. */
export const ACCOUNT_TROUBLES = ["login", "quota", "rate_limit"] as const;
export type AccountTrouble = (typeof ACCOUNT_TROUBLES)[number];

export const TROUBLE_STATUS: Record<AccountTrouble, number> = { login: 401, quota: 402, rate_limit: 429 };

const RATE_LIMIT_REST_MS = 60_000;
const QUOTA_REST_MS = 30 * 60_000;

const IS = "(?: (?:is|are|was|has|have|been))*";
const ALLOWANCE = String.raw`(?:usage|session|spend(?:ing)?|daily|weekly|monthly|\d+-hour) limit`;

/** Each is a whole statement: the name of a limit alone says nothing. */
export const TROUBLE_PHRASES: Record<AccountTrouble, string> = {
  login: [
    "not (?:logged|signed) in|not authenticated|please (?:run /login|log ?in|sign in)",
    "(?:authentication|login) (?:is )?(?:required|failed)",
    "(?:invalid|incorrect|missing) (?:x-)?api[ _-]?key(?: provided)?",
    `(?:api key|oauth token|login)${IS} (?:not valid|invalid|missing|expired|revoked)`,
  ].join("|"),
  quota: [
    `(?:quota|credits?|${ALLOWANCE})${IS} (?:exceeded|exhausted|reached|spent|used up)`,
    `(?:exceeded|exhausted|reached|hit) your (?:\\w+ )?(?:quota|credits|capacity|${ALLOWANCE})|hit your limit`,
    "(?:insufficient|out of)[ _](?:quota|credits?|balance)|credit balance is too low|payment required",
  ].join("|"),
  rate_limit: [
    `rate[ _-]?limit${IS}[ _](?:exceeded|reached|hit)|rate[ _]?limit[ _]?error|rate[ -]limited`,
    "(?:exceeded?|reached|hit) (?:[\\w']+ ){1,2}rate limit|too many requests",
  ].join("|"),
};

/** The HTTP status in an error's message, where agents put one. */
export function statusIn(message: string): number | undefined {
  const status = /(?:^|\b(?:error|status|http):? |rejected \()([45]\d\d)\b/i.exec(message)?.[1];
  return status === undefined ? undefined : Number(status);
}

/** `said` is shown. The time of the reset is looked for in `details`, which may hold more. */
export function accountFailure(
  trouble: AccountTrouble,
  { title, login }: Pick<AgentPreset, "title" | "login">,
  said: string,
  details: string = said,
): TaskError {
  if (trouble === "login") {
    return new TaskError(`${title} is not logged in, or its login has expired. To log in, ${login}. It said: ${said}`, {
      code: "agent_login",
      class: "node_out",
    });
  }
  const resetMs = msUntilReset(details);
  if (trouble === "quota") {
    return new TaskError(
      `${title} has spent its quota or credits. Wait, add some, or start a node with another account. It said: ${said}`,
      { code: "agent_credits", class: "rate_limit", retryAfterMs: resetMs ?? QUOTA_REST_MS },
    );
  }
  return new TaskError(`${title} has met a rate limit. The task waits, or goes to another node. It said: ${said}`, {
    code: "agent_rate_limit",
    class: "rate_limit",
    retryAfterMs: resetMs ?? RATE_LIMIT_REST_MS,
  });
}
