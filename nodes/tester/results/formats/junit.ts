import { XMLParser, XMLValidator } from "fast-xml-parser";
import type { Entry, Report } from "../report.ts";

/** An element's attributes are its `@` keys; its children are listed under their tag. */
interface Element {
  "@name"?: string;
  "@classname"?: string;
  "@file"?: string;
  "@message"?: string;
  "@status"?: string;
  "@failures"?: string;
  "@errors"?: string;
  "#text"?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Element[];
  error?: Element[];
  skipped?: Element[];
}

const NOT_RUN = ["disabled", "notrun", "skipped"];

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  alwaysCreateTextNode: true,
  parseTagValue: false,
  // Character references such as &#10; are decoded only with this.
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  stopNodes: ["*.system-out", "*.system-err"],
});

export function parseJunit(text: string): Report {
  const xml = text.trim();
  // The parser by itself accepts a file that is cut off.
  if (XMLValidator.validate(xml) !== true) throw new Error("it is cut off, or is not well-formed XML");
  const root: Element = parser.parse(xml);
  const tops = root.testsuites ?? (root.testsuite ? [root] : undefined);
  if (!tops) throw new Error("it has no test suite");
  return { runner: "junit", entries: tops.flatMap((top) => suiteEntries(top, [], undefined)), problems: [] };
}

function suiteEntries(suite: Element, names: string[], parentFile: string | undefined): Entry[] {
  const file = suite["@file"] ?? parentFile;
  const entries = [
    ...(suite.testcase ?? []).map((test) => testEntry(test, names, file)),
    ...(suite.testsuite ?? []).flatMap((child) => suiteEntries(child, [...names, child["@name"] ?? ""], file)),
  ];
  const message = failureText(suite);
  const countsFailures = Number(suite["@failures"]) > 0 || Number(suite["@errors"]) > 0;
  if (message !== undefined || (countsFailures && !entries.some(({ status }) => status === "failed"))) {
    entries.push({ file, names, status: "failed", message });
  }
  return entries;
}

function testEntry(test: Element, suites: string[], suiteFile: string | undefined): Entry {
  const file = test["@file"] ?? suiteFile;
  const groups = new Set([...suites, test["@classname"] ?? ""].filter((name) => name !== "" && name !== file));
  const message = failureText(test);
  const skipped = test.skipped !== undefined || NOT_RUN.includes(test["@status"] ?? "");
  const status = message !== undefined ? "failed" : skipped ? "skipped" : "passed";
  return { file, names: [...groups, test["@name"] ?? ""], status, message };
}

function failureText({ failure = [], error = [] }: Element): string | undefined {
  const texts = [...failure, ...error].map(({ "@message": summary = "", "#text": detail = "" }) =>
    detail.includes(summary) ? detail : `${summary}\n${detail}`,
  );
  return texts.length > 0 ? texts.join("\n") : undefined;
}
