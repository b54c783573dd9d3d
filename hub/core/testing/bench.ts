// The core on a virtual clock. Peers are numbers, and the "store" is the JSON of every saved record.
import { idSequence } from "../../../protocol/ids.ts";
import { payloads } from "../../../protocol/messages.ts";
import { Core } from "../core.ts";
import { isLive, isUnit, rootIdOf } from "../records.ts";
import { DEFAULT_TIMING } from "../settings.ts";

export function bench({ random = () => 0.5, workflows = {} } = {}) {
  const settings = {
    namespace: "default",
    timing: DEFAULT_TIMING,
    workflows,
    publicUrl: () => "ws://hub",
    random,
    newId: idSequence(() => ""),
    newSecret: () => "s",
  };
  const stored = new Map();
  const events = [];
  const inboxes = new Map();
  const hungUp = new Set();
  const beating = new Set<any>();
  let now = 1_000_000;
  let sent = 0;
  let core = new Core(settings, [], now);

  function trees(matches) {
    const all = [...stored.values()].map((json) => JSON.parse(json));
    const roots = new Set(all.filter((record) => isUnit(record) && matches(record)).map(rootIdOf));
    return all.filter((record) => (isUnit(record) ? roots.has(rootIdOf(record)) : matches(record)));
  }

  function turn(commands = [], act = () => {}) {
    const { ids, keys } = core.missing(commands);
    if (ids.length + keys.length > 0)
      core.admit(trees((record) => ids.includes(record.id) || keys.includes(record.key)));
    core.begin(now);
    act();
    for (const command of commands) core.handle(command);
    const effects = core.finish();
    for (const record of effects.records) stored.set(record.id, JSON.stringify(record));
    events.push(...effects.events.map(({ body }) => body));
    for (const { peer, draft } of effects.messages) inboxes.get(peer).push(JSON.parse(JSON.stringify(draft)));
    for (const peer of effects.hangUps) hungUp.add(peer);
  }

  function connect(principal) {
    const peer = inboxes.size + 1;
    const inbox = [];
    inboxes.set(peer, inbox);
    return {
      inbox,
      wasHungUp: () => hungUp.has(peer),
      disconnect() {
        beating.delete(this);
        turn([], () => core.disconnect(peer));
      },
      /** The reply's payload, or nothing while it is held back. Throws a refusal. */
      send(type, payload = {}, key?) {
        const caller = { peer, messageId: String(++sent), principal, endpoint: "test", key };
        turn([{ type, payload: payloads[type].parse(payload), caller, wantsReply: true }]);
        const at = inbox.findIndex(({ reply_to }) => reply_to === caller.messageId);
        const [reply] = at < 0 ? [] : inbox.splice(at, 1);
        if (reply?.status === "failure") throw Object.assign(new Error(reply.payload.message), reply.payload);
        return reply?.payload;
      },
    };
  }

  const client = connect({ name: "owner", role: "owner" });
  return {
    events,
    client,
    connect,
    unitsInMemory: () => core.state.units.size,
    submit: (name, options = {}) => client.send("task.submit", { name, ...options }).id,
    get: (id) => client.send("get", { id }),
    /** `offers` maps a capability to its effect. */
    node(name, offers, registration = {}) {
      const link = connect({ name, role: "node" });
      const capabilities = Object.entries(offers).map(([capability, effect]) => ({ name: capability, effect }));
      link.send("node.register", { node_type: "test", capabilities, journal_id: "journal", ...registration });
      beating.add(link);
      const notices = (type) => link.inbox.filter((draft) => draft.type === type).map(({ payload }) => payload);
      return Object.assign(link, {
        notices,
        assigned: () => notices("attempt.assign"),
        freeze: () => beating.delete(link),
        ack: ({ attempt_id }) => link.send("attempt.ack", { attempt_id }),
        succeed: ({ attempt_id }, output = "done", usage?) =>
          link.send("attempt.result", { attempt_id, result: { structuredContent: output }, usage }),
        fail: ({ attempt_id }, error = {}) =>
          link.send("attempt.result", { attempt_id, error: { message: "it broke", class: "permanent", ...error } }),
      });
    },
    /** Lets time pass, with a heartbeat from every node that is not frozen. */
    pass(ms) {
      for (const end = now + ms; now < end;) {
        now = Math.min(end, now + 1000);
        for (const link of beating) link.send("node.heartbeat");
        turn();
      }
    },
    jump(ms) {
      now += ms;
      turn();
    },
    restart() {
      beating.clear();
      core = new Core(settings, trees(isLive), now);
      turn();
    },
  };
}
