import TinyQueue from "tinyqueue";
import { nodesThatFailed, type Task } from "./records.ts";

function byUrgency(a: Task, b: Task): number {
  return (b.options.priority ?? 0) - (a.options.priority ?? 0) || (a.id < b.id ? -1 : 1);
}

interface Line {
  key: string;
  heap: TinyQueue<Task>;
}

/** The tasks that could start now, in one line per set of nodes that can serve them. */
export class Backlog {
  private readonly lines = new Map<string, Line>();
  /** Removal only touches this set; a heap drops what is not in it when it reaches the top. */
  private readonly members = new Set<Task>();

  add(task: Task): void {
    const { node, labels, tier } = task.options;
    const key = [task.capability, node, tier, labels && JSON.stringify(labels), ...nodesThatFailed(task)].join(" ");
    let line = this.lines.get(key);
    if (!line) this.lines.set(key, (line = { key, heap: new TinyQueue([], byUrgency) }));
    line.heap.push(task);
    this.members.add(task);
  }

  remove(task: Task): void {
    this.members.delete(task);
  }

  /** Offers tasks, the most urgent first. One that is declined holds back only its own line. */
  offer(take: (task: Task) => boolean): void {
    if (this.lines.size === 0) return;
    const waiting = [...this.lines.values()].filter((line) => this.tidy(line));
    const lines = new TinyQueue(waiting, (a, b) => byUrgency(a.heap.peek()!, b.heap.peek()!));
    for (let line = lines.pop(); line; line = lines.pop()) {
      const task = line.heap.peek()!;
      if (!take(task)) continue;
      this.members.delete(task);
      if (this.tidy(line)) lines.push(line);
    }
  }

  private tidy({ key, heap }: Line): boolean {
    while (heap.length > 0 && !this.members.has(heap.peek()!)) heap.pop();
    if (heap.length === 0) this.lines.delete(key);
    return heap.length > 0;
  }
}
