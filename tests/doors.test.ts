import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { connect as dial } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { startHub } from "../hub/hub.ts";
import { connect } from "../index.ts";
import { safeHubUrl } from "../protocol/address.ts";
import { HubHttp } from "../protocol/http.ts";
import { gate, network } from "./support/network.ts";
import { needPrograms } from "./support/programs.ts";
import { scratch } from "./support/scratch.ts";

const tokenIn = (...path) => JSON.parse(readFileSync(join(...path), "utf8")).token;
const echo = { effect: "pure", handler: (input) => input };

function upgradeStatus(url, headers, protocols = []) {
  const socket = new WebSocket(url, protocols, { headers });
  return new Promise((resolve) => {
    socket.on("open", () => resolve(101)).on("unexpected-response", (_, response) => resolve(response.statusCode));
    socket.on("error", () => {});
  }).finally(() => socket.terminate());
}

async function httpStatus(url, headers) {
  const [response] = await once(request(url.replace("ws", "http"), { headers }).end(), "response");
  return response.resume().statusCode;
}

test("nothing gets in without a token, from another origin or under another name", async () => {
  const { url, home } = await network();
  const token = tokenIn(home, "profile.json");
  const authorization = `Bearer ${token}`;
  const refused = [
    [{}, 401],
    [{ authorization: `${authorization}0` }, 401],
    [{ authorization, origin: "https://site.example" }, 403],
    [{ authorization, origin: "http://127.0.0.1:1" }, 403],
    [{ authorization, origin: "null" }, 403],
    [{ authorization, host: "site.example" }, 403],
  ];
  for (const [headers, status] of refused) {
    expect([await upgradeStatus(url, headers), await httpStatus(`${url}/blobs/${"0".repeat(64)}`, headers)]).toEqual([
      status,
      status,
    ]);
  }
  expect(await upgradeStatus(`${url}/?token=${token}`, {})).toBe(401);
  expect(await upgradeStatus(url, { authorization }, ["spokes.v0"])).toBe(400);
  expect([await upgradeStatus(url, { authorization }), await httpStatus(`${url}/healthz`, {})]).toEqual([101, 200]);
});

test("files are private, and a token is in no file but its holder's", async () => {
  const net = await network();
  await net.node({ echo: { handler: (input, task) => (task.write("log"), input) } }, { id: "one" });
  await net.hub.call("echo");
  const holders = [join(net.home, "profile.json"), join(net.home, "nodes/one/identity.json")];
  const paths = readdirSync(net.home, { recursive: true }).map((path) => join(net.home, path));
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  await net.stopHub();
  for (const holder of holders) {
    const containing = paths.filter(
      (path) =>
        statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path, "latin1").includes(tokenIn(holder)),
    );
    expect(containing).toEqual([holder]);
  }
});

test("a node's token is good for its own work alone", async () => {
  const net = await network();
  const [begun, finish] = [gate(), gate()];
  await net.node({ work: { handler: () => (begun.open(), finish.opened) } }, { id: "one" });
  const [own, foreign] = [await net.hub.submit("work"), await net.hub.submit("other")];
  await begun.opened;
  const asNode = await connect({ url: net.url, token: tokenIn(net.home, "nodes/one/identity.json"), home: scratch() });
  onTestFinished(() => asNode.close());
  expect((await asNode.get(own.id)).status).toBe("running");
  const overreach = [
    asNode.get(foreign.id),
    asNode.cancel(foreign.id),
    asNode.submit("work"),
    asNode.runs(),
    asNode.events().next(),
    asNode.connection.request("invite.create", {}),
  ];
  expect((await Promise.allSettled(overreach)).map(({ reason }) => reason?.code)).toEqual(
    overreach.map(() => "forbidden"),
  );
  finish.open();
});

describe("an invite", () => {
  const redeem = (url, code) => new HubHttp({ url, token: code }).post("join", { name: "owner" });

  test("is good once, even for two at the same moment, and for nothing else", async () => {
    const net = await network();
    const { url, code } = await net.hub.connection.request("invite.create", {});
    await expect(connect({ url, token: code, home: scratch() })).rejects.toMatchObject({ code: "forbidden" });
    const joined = (await Promise.allSettled([redeem(url, code), redeem(url, code)])).flatMap(
      ({ value }) => value ?? [],
    );
    expect(joined).toMatchObject([{ name: "owner-2" }]);
    await net.restartHub();
    await expect(redeem(url, code)).rejects.toMatchObject({ code: "unauthenticated" });
    const guest = { url, token: joined[0].token, home: scratch() };
    await (await net.node({ echo }, { id: "mine" })).close();
    await expect(net.node({ echo }, { ...guest, id: "mine" })).rejects.toThrow(/belongs to someone else/);
    await net.node({ echo }, guest);
    expect(await net.hub.call("echo", 1)).toBe(1);
  });

  test("expires", async () => {
    const net = await network();
    const { url, code, expires_at } = await net.hub.connection.request("invite.create", { ttl_ms: 1 });
    await expect.poll(() => Date.now()).toBeGreaterThan(expires_at);
    await expect(redeem(url, code)).rejects.toMatchObject({ code: "unauthenticated" });
  });
});

describe("beyond loopback", () => {
  function certificate(context) {
    needPrograms(context, "openssl");
    const [tlsCert, tlsKey] = ["cert.pem", "key.pem"].map((name) => join(scratch(), name));
    const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"];
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", tlsKey, "-out", tlsCert, ...subject],
      { stdio: "ignore" },
    );
    return { tlsCert, tlsKey };
  }

  test("plain text needs a flag on both sides", async () => {
    await expect(startHub({ home: scratch(), host: "0.0.0.0", port: 0 })).rejects.toThrow(/--allow-plaintext/);
    expect(() => safeHubUrl({ url: "ws://hub.example", token: "t" })).toThrow(/plain text/);
    expect(safeHubUrl({ url: "ws://hub.example", token: "t", allowPlaintext: true }).href).toBe("http://hub.example/");
  });

  test("the hub serves TLS from a certificate and key, and an untrusted one is refused", async (context) => {
    const net = await network(certificate(context));
    await net.node({ echo });
    expect([
      net.url.slice(0, 4),
      await net.hub.call("echo", 1),
      await net.hub.blobs.getText(await net.hub.blobs.putText("x")),
    ]).toEqual(["wss:", 1, "x"]);
    await expect(connect({ url: net.url, token: tokenIn(net.home, "profile.json"), home: scratch() })).rejects.toThrow(
      /NODE_EXTRA_CA_CERTS/,
    );
  });

  test("the hub works behind a TLS proxy, and answers to its public name", async (context) => {
    const { tlsCert, tlsKey } = certificate(context);
    const net = await network({ publicUrl: "https://hub.example" });
    const ca = readFileSync(tlsCert, "utf8");
    const proxy = createServer({ cert: ca, key: readFileSync(tlsKey) }, (outer) => {
      const inner = dial(Number(new URL(net.url).port), "127.0.0.1");
      for (const socket of [outer, inner]) socket.on("error", () => [outer, inner].forEach((each) => each.destroy()));
      outer.pipe(inner).pipe(outer);
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    await net.node({ echo }, { url: `https://127.0.0.1:${proxy.address().port}`, ca });
    expect(await net.hub.call("echo", 1)).toBe(1);
    expect(await httpStatus(`${net.url}/healthz`, { host: "hub.example" })).toBe(200);
    expect((await net.hub.connection.request("invite.create", {})).url).toBe("wss://hub.example");
  });
});

test("a malformed message gets a reply that says why, and the connection lives on", async () => {
  const { url, home } = await network();
  const socket = new WebSocket(url, { headers: { authorization: `Bearer ${tokenIn(home, "profile.json")}` } });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  const exchange = async (frame) => (
    socket.send(typeof frame === "string" ? frame : JSON.stringify(frame)),
    JSON.parse((await once(socket, "message"))[0])[0]
  );
  const bad = [
    ["{", /JSON/],
    ["null", /expected object/],
    [{ header: { message_id: "1", type: "constructor" } }, /no message type/],
    [{ header: { message_id: "2", type: "task.submit" }, payload: { name: 7 } }, /^name: /],
  ];
  for (const [frame, message] of bad)
    expect(await exchange(frame)).toMatchObject({
      status: "failure",
      payload: { code: "invalid", message: expect.stringMatching(message) },
    });
  expect(await exchange({ header: { message_id: "3", type: "nodes.list", source: "someone" } })).toMatchObject({
    header: { reply_to: "3", source: "hub", target: "owner" },
    status: "success",
  });
});

test("a malformed result ends its task, rather than leave it running", async () => {
  const net = await network();
  const finish = gate();
  const handler = async (_, { node, attemptId }) => (
    await node.link.request("attempt.result", { attempt_id: attemptId, result: 7 }),
    finish.opened
  );
  await net.node({ work: { handler } });
  await expect(net.hub.call("work")).rejects.toThrow(/malformed result: result/);
  finish.open();
});

test("a blob must have the hash that it is stored under", async () => {
  const { url, home } = await network();
  const headers = { authorization: `Bearer ${tokenIn(home, "profile.json")}` };
  const address = `${url.replace("ws", "http")}/blobs/${"a".repeat(64)}`;
  expect([
    (await fetch(address, { method: "PUT", headers, body: "x" })).status,
    (await fetch(address, { headers })).status,
  ]).toEqual([400, 404]);
});
