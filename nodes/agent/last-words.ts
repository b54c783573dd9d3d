// Whether a failed command's last lines plainly blame its account. Its output may as well be a test's, or prose.
import { stripVTControlCharacters } from "node:util";
import { ACCOUNT_TROUBLES, TROUBLE_PHRASES, TROUBLE_STATUS, type AccountTrouble } from "../acp/account.ts";

const LAST_LINES = 3;
const LINES_OF_CONTEXT = 10;
const LINE_CHARS = 1000;

const TEST_OUTPUT = [
  /^(?:[✗✘✕×✖✓✔●]|(?:not )?ok \d|(?:--- )?(?:FAIL|PASS)|E {3}|\d+\) )/,
  /\b\d+ (?:tests? )?(?:failed|failing|passed|passing)\b|^(?:#|ℹ) fail \d/i,
  /assert|\bexpected\b|[._](?:test|spec)\.\w+|\btest_\w+/i,
];

const CLAUSE_START = String.raw`(?:^\W*(?:\w+\.)?|[:.,·∙\]-] +)`;
const LEAD = String.raw`(?:(?:you(?:['’](?:ve|re))?|your|have|are|the|a|api|claude|ai|daily|monthly|usage|\d{3}) )*`;
const CLAUSE_END = String.raw`(?=$| ?[^\w\s]| (?:for|on|until)\b)`;

/** The phrase must be a clause by itself. */
function isStated(trouble: AccountTrouble, line: string): boolean {
  const status = String.raw`(?:API Error:|unexpected status|last status:) ${TROUBLE_STATUS[trouble]}\b`;
  return new RegExp(`${CLAUSE_START}(?:${status}|${LEAD}(?:${TROUBLE_PHRASES[trouble]})${CLAUSE_END})`, "i").test(line);
}

export function troubleInLastWords(output: string): { trouble: AccountTrouble; said: string } | undefined {
  const context = stripVTControlCharacters(output)
    .split(/[\r\n]/)
    .map((line) => line.trim().slice(0, LINE_CHARS))
    .filter(Boolean)
    .slice(-LINES_OF_CONTEXT);
  const lastOfTests = context.findLastIndex((line) => TEST_OUTPUT.some((sign) => sign.test(line)));
  const lines = context.slice(lastOfTests + 1).slice(-LAST_LINES);
  // Under a failed test, an error may be the test's own. Only a reset time or a way to log in shows that it is not.
  if (lastOfTests >= 0 && !lines.some((line) => /\bresets? |try again (?:at|in) |\/login/i.test(line)))
    return undefined;
  const trouble = ACCOUNT_TROUBLES.find((kind) => lines.some((line) => isStated(kind, line)));
  return trouble && { trouble, said: lines.join("\n") };
}
