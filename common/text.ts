/** The first line that says something, cut to fit a table or a commit subject. */
export function headline(text: string, maxChars = 72): string {
  const line = /\S.*/.exec(text)?.[0] ?? "";
  const characters = Array.from(
    line
      .slice(0, 4 * maxChars)
      .replace(/^#+\s+/, "")
      .trimEnd(),
  );
  return characters.length > maxChars ? `${characters.slice(0, maxChars - 1).join("")}…` : characters.join("");
}

/** Keeps the start and, more of it, the end: that is where commands say what went wrong. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const gap = "\n[…]\n";
  const head = Math.floor(maxChars / 4);
  return text.slice(0, head) + gap + text.slice(head + gap.length - maxChars);
}

export function lastLines(text: string, count = 8): string {
  return text
    .split("\n")
    .filter((line) => line.trim() !== "")
    .slice(-count)
    .map((line) => headline(line, 300))
    .join("\n");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function listSome(names: string[], most = 10): string {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Nothing, where the text is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
