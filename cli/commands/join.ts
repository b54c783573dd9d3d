import { userInfo } from "node:os";
import type { Command } from "commander";
import { defaultHome, machineName, privateDirectory } from "../../common/home.ts";
import { readProfile, writeProfile } from "../../common/profile.ts";
import { SpokesError } from "../../protocol/errors.ts";
import { HubHttp } from "../../protocol/http.ts";
import type { Reply } from "../../protocol/messages.ts";
import { printResult } from "../terminal.ts";

export function define(command: Command): void {
  command
    .description("join a hub, with the line that `spokes invite` printed")
    .argument("<url>")
    .argument("<code>")
    .option("--allow-plaintext", "reach another machine without TLS")
    .action(async (url: string, code: string, { allowPlaintext }: { allowPlaintext?: boolean }) => {
      // The invite is good once, so whatever could keep its token from being saved comes first.
      const home = privateDirectory(defaultHome());
      const before = await readProfile(home);
      if (before && !before.joined)
        throw new SpokesError("conflict", `${home} belongs to a hub of its own. Set another SPOKES_HOME to join one.`);
      const wanted = `${userInfo().username.replace(/\W/g, "") || "user"}.${machineName()}`;
      const { token, name } = await new HubHttp({ url, token: code, allowPlaintext }).post<Reply<"invite.redeem">>(
        "join",
        { name: wanted },
      );
      await writeProfile(home, { url, token, joined: true, allow_plaintext: allowPlaintext });
      printResult(
        command,
        { url, name },
        () => `Joined ${url} as ${name}. Start a node with \`spokes node KIND\`, or submit with \`spokes run\`.`,
      );
    });
}
