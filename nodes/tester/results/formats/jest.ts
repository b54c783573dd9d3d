import { z } from "zod";
import { parseJson } from "../lines.ts";
import type { Entry, Report } from "../report.ts";

const jestReport = z.object({
  wasInterrupted: z.boolean().optional(),
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().optional(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

/** Reads `jest --json`, and Vitest's JSON, which has the same shape. */
export function parseJestJson(text: string): Report {
  const report = parseJson(jestReport, text.trim());
  if (!report) throw new Error("it is cut off, or is not Jest's JSON");
  if (report.wasInterrupted) throw new Error("its run was interrupted");
  const entries = report.testResults.flatMap(({ name: file, status: fileStatus, message, assertionResults }) => {
    const tests = assertionResults.map(({ ancestorTitles, title, status, failureMessages }): Entry => ({
      file,
      names: [...ancestorTitles, title],
      status: status === "passed" || status === "failed" ? status : "skipped",
      message: failureMessages?.join("\n"),
    }));
    if (fileStatus === "failed" && !tests.some(({ status }) => status === "failed")) {
      tests.push({ file, names: [], status: "failed", message });
    }
    return tests;
  });
  return { runner: "jest", entries, problems: [] };
}
