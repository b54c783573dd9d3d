// A custom node. With a hub running:
//   node examples/word-count-node.js
//   spokes submit count_words --input '{"text": "one two three"}'
import { startNode } from "spokes-hub";

const node = await startNode({
  type: "word-count",
  slots: 8,
  capabilities: {
    count_words: {
      description: "Counts the words of a text, in any language.",
      effect: "pure",
      input: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      handler({ text }, task) {
        const segments = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)];
        const words = segments.filter((segment) => segment.isWordLike).length;
        task.log.info(`counted ${words} words for ${task.submitter}`);
        return { words };
      },
    },
  },
});

console.log(`${node.id} is online.`);
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void node.drain());
