import { expect, test } from "vitest";
import { troubleInLastWords } from "./last-words.ts";

test.for([
  ["Error: rate limit exceeded", "rate_limit"],
  ["\u001b[31mRate limit reached for model-1. Please try again in 20s.\u001b[0m\n\n", "rate_limit"],
  ["ERROR: exceeded retry limit, last status: 429 Too Many Requests", "rate_limit"],
  ['API Error: 429 {"type":"error"}', "rate_limit"],
  ["litellm.RateLimitError: slow down", "rate_limit"],
  ["You've hit your limit · resets 3pm (Europe/London)", "quota"],
  ["Claude AI usage limit reached|1799000000", "quota"],
  ["Credit balance is too low", "quota"],
  ["agent: your quota is spent", "quota"],
  ["[API Error: You have exhausted your daily quota on this model.]", "quota"],
  ["ERROR: unexpected status 402 Payment Required: no", "quota"],
  ["Tests: 2 failed\nERROR: You’ve hit your usage limit. Try again at 3:05 PM.", "quota"],
  ["Invalid API key · Please run /login", "login"],
  ["Working.\nError: You are not logged in.\nBye.", "login"],
])("takes %j as %s", ([output, trouble]) => {
  expect(troubleInLastWords(output)?.trouble).toBe(trouble);
});

test.for([
  "rate limit",
  "✗ rate limit exceeded",
  "not ok 3 - rate limit exceeded",
  " FAIL  api.test.ts > quota exceeded\nError: quota exceeded",
  "--- FAIL: TestLimit (0.00s)\n    limit_test.go:12: rate limit exceeded\nFAIL",
  "FAILED tests/test_api.py::test_limit - RateLimitError: too many requests",
  "  1) limiter\n       rate limit exceeded:\n     Error: not logged in",
  "AssertionError: expected 'Not logged in' to be 'Hello'",
  "I could not finish the page for users who are not logged in.",
  "Rate limit exceeded handling is still missing.",
  "Error: context limit exceeded",
  "cp: cannot write 'a': Disk quota exceeded",
  "Rate limit reached. Waiting.\nEditing a\nEditing b\nSegmentation fault",
])("does not blame the account for %j", (output) => {
  expect(troubleInLastWords(output)).toBeUndefined();
});
