// Results go to stdout and everything else to stderr. Agents' text passes here, so it is made harmless here.
import { stripVTControlCharacters, styleText } from "node:util";
import type { Command } from "commander";
import { LEVELS } from "../protocol/views.ts";

export function harmless(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

export function say(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

export function print(text: string): void {
  process.stdout.write(`${harmless(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<{ json?: boolean }>().json === true;
}

export function printResult(command: Command, value: unknown, asText: () => string): void {
  if (wantsJson(command)) printJson(value);
  else print(asText());
}

export interface LogLine {
  level: number;
  time: number;
  msg: string;
}

/** `about` stands between the time and the message. */
export function writeLogLine(stream: NodeJS.WriteStream, { level, time, msg }: LogLine, about = ""): void {
  const paint = (colour: "dim" | "yellow" | "red", text: string): string =>
    stream.isTTY && stream.hasColors() ? styleText(colour, text) : text;
  const clock = new Date(time).toTimeString().slice(0, 8);
  const mark = level >= LEVELS.error ? paint("red", "error ") : level >= LEVELS.warn ? paint("yellow", "warn ") : "";
  stream.write(
    `${paint("dim", harmless(`${clock} ${about}`.trim()))} ${mark}${harmless(msg).trimEnd().replaceAll("\n", "\n         ")}\n`,
  );
}
