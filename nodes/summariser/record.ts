// The Markdown record of a run. Every fact in it comes from the hub; a model's words are marked as such.
import { z } from "zod";
import { describeCost } from "../../common/cost.ts";
import { bullets, inline, quote, table } from "../../common/markdown.ts";
import { clip, listSome, plural } from "../../common/text.ts";
import { planItem, type SummariseRunInput } from "../../protocol/capabilities.ts";
import type { ItemView } from "../../protocol/views.ts";
import type { Deed, Story } from "./story.ts";

// Any node may offer these capabilities, so only the parts that fit are used.
const change = z.object({ summary: z.string(), files: z.array(z.string()), commit: z.string() });
const testing = z.object({ verdict: z.string(), summary: z.string(), commit: z.string() });
const merging = z.object({
  verdict: z.string(),
  commit: z.string(),
  tested: z.object({ tests: z.object({ passed: z.number() }) }),
});
const plan = z.object({ planned_by: z.string(), items: z.array(planItem) });

function outputsOf<Output>(deeds: Deed[], capability: string, schema: z.ZodType<Output>): (Output & Deed)[] {
  return deeds.flatMap((deed) => {
    const output = deed.capability === capability && schema.safeParse(deed.output).data;
    return output ? [{ ...deed, ...output }] : [];
  });
}

export function writeRecord(story: Story, outcome: SummariseRunInput["outcome"], prose?: string): string {
  const { run } = story;
  const { status, reasons, commit } = outcome ?? run;
  const sections: [string, string | undefined][] = [
    ["Summary, by a model", prose && quote(prose)],
    ["Changes", describeChanges(story)],
    ["Decisions", describeDecisions(story)],
    ["Test rounds", describeTests(story)],
    ["Cost", `${describeCost(run.cost)}.`],
  ];
  const blocks = [
    `# ${inline(run.title)}`,
    `Run ${run.id}: **${inline(status)}**${commit ? `, at commit ${commit}` : ""}.`,
    bullets(reasons.map(inline)),
    ...sections.flatMap(([heading, body]) => (body ? [`## ${heading}`, body] : [])),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function describeChanges({ run, deeds }: Story): string {
  const changes = outputsOf(deeds, "generate_code", change);
  const describe = (itemId: string | null | undefined): string[] =>
    changes
      .filter((each) => each.itemId === itemId)
      .flatMap(({ commit, files, summary, nodeId = "" }, round) => [
        `${round === 0 ? "First try" : `Fix ${round}`}, on ${inline(nodeId)}: ${files.length > 0 ? `${commit.slice(0, 10)} changes ${inline(listSome(files, 30))}` : "no change"}.`,
        ...(summary.trim() ? [quote(clip(summary, 2000))] : []),
      ]);
  const describeItem = (item: ItemView): string[] => [
    `### ${inline(item.title)} (${item.status})`,
    ...describe(item.id),
  ];
  const outside = describe(undefined);
  const heading = outside.length > 0 && run.items.length > 0 ? ["### Merge conflicts"] : [];
  return [...run.items.flatMap(describeItem), ...heading, ...outside].join("\n\n");
}

function describeDecisions({ deeds, incidents }: Story): string {
  const plans = deeds.filter(({ capability }) => capability === "plan");
  const [kept] = outputsOf(plans.slice(-1), "plan", plan);
  const titles = new Map(kept?.items.map(({ id, title }) => [id, title]));
  const lines = [
    ...(plans.length > 1 ? ["The hub refused the first plan, and sent it back."] : []),
    ...(kept ? [`The plan has ${plural(kept.items.length, "item")} (planner: ${kept.planned_by}).`] : []),
    ...(kept?.items ?? []).flatMap(({ title, depends_on }) =>
      depends_on?.length
        ? [`"${title}" builds on ${depends_on.map((id) => `"${titles.get(id)}"`).join(" and ")}.`]
        : [],
    ),
    ...incidents.map(({ msg }) => clip(msg, 500)),
  ];
  return bullets(lines.map(inline));
}

function describeTests({ run, deeds }: Story): string | undefined {
  const titles = new Map(run.items.map(({ id, title }) => [id, title]));
  const rounds = outputsOf(deeds, "run_tests", testing).map((round, index) => {
    const subject = round.itemId
      ? (titles.get(round.itemId) ?? round.itemId)
      : index === 0
        ? "Before any change"
        : "A resolved conflict";
    return { ...round, subject };
  });
  const merged = outputsOf(deeds, "integrate_commits", merging).findLast(({ itemId }) => !itemId);
  const whole = merged && {
    ...merged,
    subject: "The items merged",
    summary: `${plural(merged.tested.tests.passed, "test")} passed.`,
  };
  const rows = [...rounds, ...(whole ? [whole] : [])].map(({ subject, commit, nodeId = "", verdict, summary }) =>
    [subject, commit.slice(0, 10), nodeId, verdict, clip(summary, 500)].map(inline),
  );
  return rows.length > 0 ? table(["What", "Commit", "Node", "Verdict", "Grounds"], rows) : undefined;
}
