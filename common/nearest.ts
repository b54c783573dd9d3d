import { closest, distance } from "fastest-levenshtein";

/** A sentence that names the choice a typo was meant to be, or an empty string. */
export function didYouMean(typed: string, choices: string[]): string {
  if (choices.length === 0) return "";
  const nearest = closest(typed, choices);
  const most = Math.min(Math.max(2, typed.length / 3), nearest.length - 1);
  return distance(typed, nearest) <= most ? ` Did you mean "${nearest}"?` : "";
}
