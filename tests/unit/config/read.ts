import assert from "node:assert/strict";
import { parseFlags } from "../../../src/config/flags.ts";
import { settingsFrom } from "../../../src/config/settings.ts";
import { Sources } from "../../../src/config/sources.ts";
import { UserError } from "../../../src/lib/errors.ts";

export const TOKEN = "s3cret_a+b/c==";
export const TRILIUM = { TRILIUM_URL: "http://nas:8080", TRILIUM_TOKEN: TOKEN };
export const SILVERBULLET = { SB_URL: "http://nas:3000", SB_AUTH_TOKEN: TOKEN };

export async function read(env, ...args) {
  return await Promise.try(() => settingsFrom(new Sources(parseFlags(args), env)));
}

/** A refusal is one line that matches and holds no token. */
export async function refused(reading, pattern) {
  await assert.rejects(reading, (error) => {
    assert.ok(error instanceof UserError, error.stack);
    assert.match(error.message, pattern);
    assert.doesNotMatch(error.message, /\n|s3cret/);
    return true;
  });
}
