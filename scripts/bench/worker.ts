// The benchmark's node: tasks that do nothing.
import { startNode } from "../../index.ts";

const handler = (input: unknown): unknown => input;
const node = await startNode({
  slots: 256,
  capabilities: { pure: { effect: "pure", handler }, costly: { effect: "costly", handler } },
});
process.once("SIGINT", () => void node.close());
console.log("ready");
