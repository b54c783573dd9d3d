import type { Command } from "commander";
import { printResult } from "../terminal.ts";
import { withHub } from "../with-hub.ts";

export function define(command: Command): void {
  command
    .description("answer the question of a task that waits for input")
    .argument("<id>")
    .argument("<text>")
    .action(async (id: string, text: string) => {
      printResult(command, await withHub((hub) => hub.answer(id, text)), () => "Answered.");
    });
}
