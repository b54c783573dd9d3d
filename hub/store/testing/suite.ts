// What every store must do. `open` gives a store on the same data each time that it is called within a test.
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";

const row = (id, extra = {}) => ({ id, live: false, body: id, ...extra });
const event = (seq, extra = {}) => ({
  seq,
  level: 30,
  body: JSON.stringify(extra),
  digest: "ab",
  hash: seq.toString(16).padStart(2, "0"),
  ...extra,
});
const ALL = { after: 0, until: 100, limit: 100 };

export function storeSuite(prepare) {
  async function claimed() {
    const open = prepare();
    const store = open();
    const { epoch } = await store.claim("one");
    return { open, store, commit: (rows, events = []) => store.commit("one", epoch, rows, events) };
  }

  test("finds rows by id, key, root and liveness, within their namespace", async () => {
    const { store, commit } = await claimed();
    await commit([
      row("r_1", { key: "k", live: true }),
      row("t_2", { rootId: "r_1" }),
      row("r_3", { rootId: "r_1" }),
      row("r_4"),
      row("t_5"),
    ]);
    expect(await store.read("one", { by: "id", values: ["t_2", "t_2", "absent"] })).toEqual(["t_2"]);
    expect(await store.read("one", { by: "key", values: ["k"] })).toEqual(["r_1"]);
    expect((await store.read("one", { by: "root", values: ["r_1"] })).toSorted()).toEqual(["r_3", "t_2"]);
    expect(await store.read("one", { by: "live" })).toEqual(["r_1"]);
    expect(await store.read("one", { by: "top_runs", limit: 9 })).toEqual(["r_4", "r_1"]);
    expect(await store.read("one", { by: "top_runs", limit: 9, before: "r_4" })).toEqual(["r_1"]);
    expect(await store.read("two", { by: "id", values: ["t_2"] })).toEqual([]);
  });

  test("keeps the last write and the head of the chain over a reopening", async () => {
    const { open, store, commit } = await claimed();
    await commit([row("t_1", { live: true })], [event(1)]);
    await commit([row("t_1", { body: "ended" })], [event(2)]);
    await store.close();
    const again = open();
    expect((await again.claim("one")).head).toEqual({ seq: 2, hash: "02" });
    expect([await again.read("one", { by: "id", values: ["t_1"] }), await again.read("one", { by: "live" })]).toEqual([
      ["ended"],
      [],
    ]);
  });

  test("commits all or nothing", async () => {
    const { store, commit } = await claimed();
    await commit([], [event(1)]);
    await expect(commit([row("t_1")], [event(1)])).rejects.toThrow(/./);
    expect(await store.read("one", { by: "id", values: ["t_1"] })).toEqual([]);
  });

  test("refuses a writer whose epoch is over", async () => {
    const { store, commit } = await claimed();
    await store.claim("one");
    await expect(commit([row("t_1")])).rejects.toThrow(/no longer owns/);
  });

  test("filters events", async () => {
    const { store, commit } = await claimed();
    await commit(
      [],
      [
        event(1, { rootId: "r", task_id: "t" }),
        event(2, { nodeId: "n", level: 50 }),
        event(3, { rootId: "r", item_id: "i" }),
      ],
    );
    const seqs = async (query) => (await store.events("one", { ...ALL, ...query })).map(({ seq }) => seq);
    expect(await seqs({ rootId: "r" })).toEqual([1, 3]);
    expect([await seqs({ rootId: "r", partId: "t" }), await seqs({ rootId: "r", partId: "i" })]).toEqual([[1], [3]]);
    expect([await seqs({ nodeId: "n" }), await seqs({ level: 40 }), await seqs({ after: 1, until: 2 })]).toEqual([
      [2],
      [2],
      [2],
    ]);
    expect(await seqs({ newestFirst: true, limit: 2 })).toEqual([3, 2]);
  });

  test("keeps a blob whole or not at all", async () => {
    const { store } = await claimed();
    async function* content(isCut) {
      yield Buffer.from("one ");
      if (isCut) throw new Error("cut");
      yield Buffer.from("two");
    }
    await store.putBlob("one", "aa", content(false));
    await expect(store.putBlob("one", "bb", content(true))).rejects.toThrow("cut");
    expect(await text((await store.getBlob("one", "aa")).open())).toBe("one two");
    expect([await store.getBlob("one", "bb"), await store.getBlob("two", "aa")]).toEqual([undefined, undefined]);
  });
}
