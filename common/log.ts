import { pino, type DestinationStream, type Logger } from "pino";

export type { Logger } from "pino";

/** A process's own log. Without a destination it is silent, as a library should be. */
export function createLogger(name: string, destination?: DestinationStream, level = "info"): Logger {
  const options = { base: { name }, redact: ["token", "*.token", "headers.authorization"] };
  return destination ? pino({ ...options, level }, destination) : pino({ ...options, level: "silent" }, { write() {} });
}
