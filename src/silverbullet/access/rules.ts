import { ConflictError, quote, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../lib/limits.ts";
import { fitsOneResult, hashMatches } from "../../lib/paging.ts";
import type { Rights } from "../../lib/settings.ts";
import type { SilverBulletCall } from "../backend.ts";
import type { Page } from "../operations/read.ts";
import { splitBom } from "../syntax/text.ts";
import { addedScript } from "./scripts.ts";

// What a caller may do to a page. Which pages it can reach at all is in folder.ts.

export function assertRight({ grant }: SilverBulletCall, right: keyof Rights): void {
  if (!grant.silverbullet[right]) throw new UserError(`The owner does not allow this server to ${right} pages.`);
}

export function assertPageWritable(call: SilverBulletCall, name: string, file?: { readOnly?: boolean }): void {
  assertRight(call, "update");
  if (file?.readOnly) throw new UserError(`The page ${quote(name)} is read-only in SilverBullet.`);
}

export function assertSize(name: string, bytes: number): void {
  if (bytes <= EDIT_BYTES) return;
  throw new UserError(
    `At ${formatBytes(bytes)}, ${quote(name)} is past the limit for a change: ${formatBytes(EDIT_BYTES)}.`,
  );
}

/** Judges the whole page as it would be stored, so it makes no difference how the text was put together. */
export function assertNoNewScript({ grant }: SilverBulletCall, before: string, after: string): void {
  const script = grant.allowScripts ? undefined : addedScript(before, after);
  if (!script) return;
  const line = after.slice(0, script.start).split("\n").length;
  const shown = quote(after.slice(script.start, script.end));
  throw new UserError(
    `This would add or change ${script.what}, which SilverBullet can run as code (line ${line}: ${shown}). ` +
      "To only show it, put it in an ordinary code block that is not nested or in a template. " +
      "The owner can allow scripts with ALLOW_SCRIPTS=true.",
  );
}

/** Such a page is read in pieces, and only the last gives its plain etag. */
export function isLong(text: string): boolean {
  return !fitsOneResult(splitBom(text).body);
}

/** Takes an ETag as a read gives it or as HTTP spells it, quoted or weak. */
function normalEtag(given: string): string {
  const etag = given.trim().replace(/^W\//, "").replaceAll('"', "").toLowerCase();
  return /^[0-9a-f]{64}$/.test(etag) ? `sha256:${etag}` : etag;
}

export function assertEtag({ name, etag }: Page, ifMatch: string | undefined): void {
  if (ifMatch === undefined) return;
  const given = normalEtag(ifMatch);
  if (given === "") throw new UserError("ifMatch is empty. Give the etag of a read, or leave it out.");
  if (given === "*" || hashMatches(given, etag)) return;
  throw new ConflictError(
    `The page ${quote(name)} changed since it was read: ifMatch is not its etag. Read it again, then redo the change.`,
  );
}

/** A caller may not overwrite text that it has not been shown. */
export function assertSeenWhole({ name, text, etag }: Page, ifMatch: string | undefined): void {
  if (!isLong(text) || normalEtag(ifMatch ?? "") === etag) return;
  throw new UserError(
    `The page ${quote(name)} is longer than one result, so replacing it needs ifMatch with the plain ` +
      "etag from the last piece of sb_read_page, not a partial one. For a passage, use sb_replace_in_page.",
  );
}
