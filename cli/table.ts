import stringWidth from "string-width";
import { harmless } from "./terminal.ts";

/** Columns by their width on screen, so that Chinese text lines up too. */
export function table(rows: string[][], indent = ""): string {
  const clean = rows.map((cells) => cells.map((cell) => harmless(cell).replace(/\s+/g, " ")));
  const widths =
    clean[0]?.map((_, column) =>
      clean.reduce((widest, cells) => Math.max(widest, stringWidth(cells[column] ?? "")), 0),
    ) ?? [];
  const pad = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - stringWidth(cell));
  return clean.map((cells) => (indent + cells.map(pad).join("  ")).trimEnd()).join("\n");
}
