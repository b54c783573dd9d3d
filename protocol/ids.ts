import { customAlphabet } from "nanoid";

const randomPart = customAlphabet("0123456789abcdefghijklmnopqrstuvwxyz", 4);

/** Ids that sort by creation: stores insert them cheaply, and queues use them as arrival order. */
export function idSequence(random: () => string = randomPart): (nowMs: number) => string {
  let last = 0;
  return (nowMs) => {
    last = Math.max(last + 1, Math.floor(nowMs) * 1000);
    return last.toString(36).padStart(10, "0") + random();
  };
}

export function attemptId(taskId: string, number: number): string {
  return `${taskId}.${number}`;
}

export function taskIdOf(attempt: string): string {
  return attempt.split(".", 1)[0] ?? attempt;
}
