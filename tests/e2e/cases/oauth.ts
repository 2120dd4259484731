import assert from "node:assert/strict";
import { logIn, PASSWORD, spawnWeb } from "../../support/oauth.ts";
import { triliumEnv } from "../../support/process.ts";
import { standIn, workInNotes, WRITABLE } from "./main_job.ts";

export function oauthCases(test) {
  test("logs a client in with OAuth, with no secret in the log", async (program) => {
    await using trilium = await standIn();
    await using server = await spawnWeb(program, triliumEnv(trilium, WRITABLE));
    await using mcp = await logIn(server, { consent: { access: "write" } });
    await workInNotes(mcp, trilium);
    const { stdout, stderr } = server.output;
    assert.match(stderr, /^(trilium-mcp: .*\n)+$/);
    for (const secret of [PASSWORD, mcp.saved.tokens.access_token]) assert.ok(!(stdout + stderr).includes(secret));
  });
}
