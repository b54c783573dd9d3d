import type { DestinationStream } from "pino";
import { clip } from "../../common/text.ts";
import type { Link } from "../../protocol/connection.ts";
import { limits } from "../../protocol/limits.ts";
import { LEVELS, type LevelName } from "../../protocol/views.ts";
import type { Clock } from "./clock.ts";

/** Lines beyond this many are dropped while the hub is away. */
const MOST_UNCONFIRMED = 10_000;

/** A pino destination that puts a node's lines into the hub's history. */
export function hubDestination(link: Link, clock: Clock): DestinationStream {
  let line = 0;
  let unconfirmed = 0;
  return {
    write(json) {
      if (unconfirmed >= MOST_UNCONFIRMED) return;
      const {
        level,
        msg = "",
        attempt_id,
        time: _time,
        name: _name,
        ...data
      } = JSON.parse(json) as { level: number; msg?: string; attempt_id?: string } & Record<string, unknown>;
      const levelName = (Object.keys(LEVELS) as LevelName[]).findLast((name) => LEVELS[name] <= level) ?? "debug";
      // Counted from the clock, so that it keeps growing over a restart.
      line = Math.max(line + 1, clock.now() * 1000);
      unconfirmed++;
      const hasData = Object.keys(data).length > 0 && json.length <= limits.liveOutputChars;
      const sent = link.request("node.log", {
        line,
        level: levelName,
        msg: clip(msg, limits.messageChars),
        attempt_id,
        data: hasData ? data : undefined,
      });
      void Promise.allSettled([sent]).then(() => unconfirmed--);
    },
  };
}
