// A model whose answers are scripted, so that real agents run with no account and no network.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { messageOf } from "../../protocol/errors.ts";
import { sendAnswer, sendFailure, type Answer } from "./answer.ts";
import { readRequest, type ModelRequest } from "./request.ts";

export type Script = (request: ModelRequest) => Answer | Promise<Answer>;

export interface ScriptedModel {
  /** The base of an OpenAI-compatible API, ending in `/v1`. */
  url: string;
  /** Every request so far, oldest first. */
  requests: ModelRequest[];
  close(): Promise<void>;
}

export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const serve = async (incoming: IncomingMessage, response: ServerResponse): Promise<void> => {
    const request = readRequest(await json(incoming));
    requests.push(request);
    sendAnswer(response, request, await script(request));
  };
  const server = createServer((incoming, response) => {
    // 400, since a client would retry a 500 and so hide the script's mistake.
    serve(incoming, response).catch((error: unknown) =>
      sendFailure(response, { status: 400, message: `The script failed: ${messageOf(error)}` }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
