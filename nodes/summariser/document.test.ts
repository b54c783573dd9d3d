import fc from "fast-check";
import { expect, test } from "vitest";
import { splitIntoChunks } from "./document.ts";

test("chunks fit, add up to the text, and cut no character in two", () => {
  const texts = fc.string({ unit: fc.constantFrom("word", " ", "\n", "\n\n", "# ", "。", "字", "😀"), size: "medium" });
  const property = fc.property(texts, fc.integer({ min: 4, max: 40 }), (text, most) => {
    const chunks = splitIntoChunks(text, most);
    expect(chunks.join("")).toBe(text);
    expect(chunks.filter((chunk) => chunk.length > most || /\p{Surrogate}/u.test(chunk))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
