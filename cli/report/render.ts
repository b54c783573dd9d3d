// One report, as text for a terminal or as Markdown.
import { describeCost } from "../../common/cost.ts";
import { bullets, inline, table as markdownTable } from "../../common/markdown.ts";
import { headline, listSome, plural } from "../../common/text.ts";
import { describeTests } from "../describe.ts";
import { table } from "../table.ts";
import type { Report, ReportLine } from "./report.ts";

function describeDiff({ diff }: ReportLine): string {
  return diff ? `${plural(diff.files, "file")}, +${diff.insertions} -${diff.deletions}` : "";
}

function factsOf(line: ReportLine): [string, string][] {
  const { branch, commit, coded_on, tested_on, fix_rounds, cost, id } = line;
  const machines = [coded_on.length > 0 && `coded on ${coded_on.join(", ")}`, tested_on && `tested on ${tested_on}`];
  const facts: [string, string | null][] = [
    ["branch", branch],
    ["commit", commit && [commit.slice(0, 10), describeDiff(line)].filter(Boolean).join(": ")],
    ["tests", describeTests(line)],
    ["nodes", machines.filter(Boolean).join("; ")],
    ["cost", id && `${describeCost(cost)}; ${plural(fix_rounds, "fix round")}`],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

function standingOf({ status, provisional, left_out, accepted_by, id }: ReportLine): string {
  if (provisional) return "provisional";
  if (left_out) return "left out";
  if (status === "failed" && !id) return "blocked";
  return accepted_by && status === "ready" ? "accepted" : status;
}

function tally({ items }: Report): string {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(standingOf(item), (counts.get(standingOf(item)) ?? 0) + 1);
  return [plural(items.length, "item"), [...counts].map(([standing, count]) => `${count} ${standing}`).join(", ")]
    .filter(Boolean)
    .join(": ");
}

function runNotes(report: Report): string[] {
  const { already_failing, next, reasons, remarks, items } = report;
  const before = already_failing.length > 0 ? [`Failing before any change: ${listSome(already_failing)}.`] : [];
  return [...(next.length > 0 ? reasons : []), ...before, ...(items.length === 1 ? [] : remarks)];
}

function groupsOf({ items }: Report): [heading: string, lines: ReportLine[]][] {
  const groups: [string, ReportLine[]][] = [
    ["Needs you", items.filter(({ needs_person }) => needs_person)],
    ["Waits for other work", items.filter(({ needs_person, status }) => !needs_person && status !== "ready")],
    ["Ready", items.filter(({ status }) => status === "ready")],
  ];
  return groups.filter(([, lines]) => lines.length > 0);
}

export function reportAsText(report: Report): string {
  const block = (line: ReportLine, notes: string[]): string[] => [
    ...notes.map((note) => `    ${note.trim().replaceAll("\n", "\n      ")}`),
    ...(factsOf(line).length > 0 ? [table(factsOf(line), "    ")] : []),
    ...line.next.map((step) => `    > ${step}`),
  ];
  const item = (line: ReportLine): string[] => [
    `${line.position}. ${line.title} [${standingOf(line)}] ${line.id ?? ""}`.trimEnd(),
    ...block(line, [...line.reasons, ...line.remarks]),
    "",
  ];
  const groups = groupsOf(report).flatMap(([heading, lines]) => [
    `${heading.toUpperCase()} (${lines.length})`,
    "",
    ...lines.flatMap(item),
  ]);
  return [
    `${report.title} [${report.status}] ${report.id}`,
    ...block(report, [tally(report), ...runNotes(report)]),
    "",
    ...groups,
  ]
    .join("\n")
    .trimEnd();
}

export function reportAsMarkdown(report: Report): string {
  const details = (line: ReportLine, notes: string[]): string =>
    bullets([
      ...notes.map(inline),
      ...factsOf(line).map(([name, value]) => `${name}: ${inline(value)}`),
      ...line.next.map((step) => `next: ${inline(step)}`),
    ]);
  const row = (line: ReportLine): string[] =>
    [
      String(line.position),
      headline(line.title),
      standingOf(line),
      describeDiff(line),
      describeTests(line),
      String(line.fix_rounds),
    ].map(inline);
  const item = (line: ReportLine): string[] => [
    `### ${line.position}. ${inline(line.title)} (${standingOf(line)})`,
    details(line, [...line.reasons, ...line.remarks]),
  ];
  return [
    `# ${inline(report.title)}`,
    `Run ${report.id}: **${report.status}**. ${tally(report)}.`,
    details(report, runNotes(report)),
    report.items.length > 0 &&
      markdownTable(["#", "Item", "Status", "Diff", "Tests", "Fix rounds"], report.items.map(row)),
    ...groupsOf(report).flatMap(([heading, lines]) => [`## ${heading}`, ...lines.flatMap(item)]),
  ]
    .filter(Boolean)
    .join("\n\n");
}
