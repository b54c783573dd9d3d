import { clip } from "../../common/text.ts";
import { refusal, success } from "../../protocol/envelope.ts";
import { messageOf, SpokesError } from "../../protocol/errors.ts";
import { envelope, payloads, type Operation } from "../../protocol/messages.ts";
import { parseOrRefuse } from "../../protocol/values.ts";
import type { Command } from "../core/commands.ts";
import { readEvents } from "../history.ts";
import type { Peer } from "../namespace.ts";
import { asRefusal, type Visitor } from "./guard.ts";

/** A result that is merely refused would leave its task running for ever. So it ends the attempt instead. */
function readPayload(type: Operation, payload: unknown): unknown {
  try {
    return parseOrRefuse<unknown>(payloads[type], payload);
  } catch (problem) {
    if (type !== "attempt.result") throw problem;
    const error = {
      code: "bad_output",
      class: "permanent",
      message: clip(`Its node sent a malformed result: ${messageOf(problem)}`, 1000),
    };
    return parseOrRefuse(payloads[type], {
      attempt_id: (payload as { attempt_id?: unknown } | null)?.attempt_id,
      error,
    });
  }
}

/** One visitor's requests, from whichever door: checks them and hands them to the namespace. */
export class Session {
  private readonly id: number;
  private readonly ending = new AbortController();

  constructor(
    private readonly visitor: Visitor,
    private readonly peer: Peer,
  ) {
    this.id = visitor.namespace.attach(peer);
  }

  receive(message: unknown): void {
    const refuse = (error: unknown): void => {
      const messageId = (message as { header?: { message_id?: unknown } } | null)?.header?.message_id;
      const refused = refusal(typeof messageId === "string" ? messageId : undefined, asRefusal(error));
      this.peer.send(refused);
    };
    try {
      const command = this.read(message);
      if (command.type === "events.read") this.readEvents(command).catch(refuse);
      else this.visitor.namespace.submit(command);
    } catch (error) {
      refuse(error);
    }
  }

  end(): void {
    this.ending.abort();
    this.visitor.namespace.detach(this.id);
  }

  private read(message: unknown): Command {
    const { header, payload, status } = parseOrRefuse(envelope, message);
    if (!Object.hasOwn(payloads, header.type))
      throw new SpokesError("invalid", `There is no message type "${header.type}".`);
    const type = header.type as Operation;
    const { principal, endpoint } = this.visitor;
    const caller = {
      peer: this.id,
      messageId: header.message_id,
      principal,
      endpoint,
      key: header.idempotency_id,
      traceparent: header.traceparent,
    };
    return {
      type,
      payload: readPayload(type, payload),
      caller,
      wantsReply: status === "request",
    } as Command;
  }

  private async readEvents({ type, payload, caller }: Extract<Command, { type: "events.read" }>): Promise<void> {
    const { namespace, principal } = this.visitor;
    try {
      namespace.authorize(principal, type, payload);
      this.peer.send(success(caller.messageId, await readEvents(namespace, payload, this.ending.signal)));
    } catch (error) {
      if (error instanceof SpokesError && error.code !== "unreachable") throw error;
      // The store is in trouble. The reader reconnects and asks again, from the same place.
      this.peer.hangUp();
    }
  }
}
