import type { GateFacts } from "../protocol/capabilities.ts";
import { listSome, plural } from "./text.ts";

/** What is worth knowing of a pass, a sentence each. */
export function remarksOn({ flaky, known_failures, new_tests }: GateFacts): string[] {
  return [
    flaky.length > 0 && `Flaky, and passed on a second run: ${listSome(flaky)}.`,
    known_failures.length > 0 && `Known to fail, and still failing: ${listSome(known_failures, 50)}.`,
    new_tests && new_tests.count > 0 && describeProof(new_tests),
  ].filter((remark) => typeof remark === "string");
}

function describeProof({ count, failing_on_base: failing }: NonNullable<GateFacts["new_tests"]>): string {
  const added = plural(count, "new test");
  if (failing === 0) return `${added}, passing on the base too, so the change is not proved.`;
  return `${added}, ${failing === count ? "" : `${failing} of them `}failing on the base, which proves the change.`;
}
