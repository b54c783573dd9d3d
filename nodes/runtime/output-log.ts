import { clip } from "../../common/text.ts";

/** Text that may grow without end, of which the start and the end are kept. */
export class OutputLog {
  private kept = "";

  constructor(private readonly maxChars: number) {}

  append(text: string): void {
    this.kept += text;
    // Clipping copies, so it waits until that much again has come.
    if (this.kept.length > 2 * this.maxChars) this.kept = this.text();
  }

  text(): string {
    return clip(this.kept, this.maxChars);
  }
}
