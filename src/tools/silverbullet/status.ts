import { defineTool } from "../define.ts";

export const sbStatus = defineTool({
  name: "sb_status",
  backend: "silverbullet",
  access: "read",
  compact: true,
  description: "Check the SilverBullet connection and token, and what the server supports.",
  input: {},
  async run(_args, { space, grant }) {
    const status = await space.status();
    return {
      fields: {
        version: status.version ?? "before 2.6",
        token: status.open
          ? "not checked: the server is open to anyone who can reach it, without a token. Unless that is meant, " +
            "its owner should set SB_USER on the server; SB_AUTH_TOKEN alone protects nothing."
          : "accepted",
        serverReadOnly: status.readOnly,
        conditionalWrites: status.conditionalWrites
          ? "honoured"
          : "ignored by this server, so each page is compared right before it is written. An edit that someone saves " +
            "in that instant can still be lost; SilverBullet 2.11 closes the gap.",
        searchModes: status.naturalSearch ? "words, phrase, natural" : "words, phrase",
        folder: grant.silverbullet?.prefix || undefined,
        pages: status.pages,
      },
    };
  },
});
