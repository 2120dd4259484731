import { z } from "zod";
import { ConflictError, quote, UserError } from "../../lib/errors.ts";
import { fitsOneResult } from "../../lib/paging.ts";
import { hashMatches, partialHash } from "../../lib/partial_hash.ts";
import type { Page, Saved } from "../../silverbullet/mod.ts";
import type { Fields } from "../define.ts";
import { splitBom } from "./text.ts";

export const PageName = z.string().describe("Page name, such as Projects/Alpha");
export const IfMatch = z.string().optional().describe("The etag of a read; refused if the page has changed since");

export const isLong = ({ text }: Page): boolean => !fitsOneResult(splitBom(text).body);

/** Takes an ETag as a read gives it or as HTTP spells it, quoted or weak. */
export function normalEtag(given: string): string {
  const etag = given.trim().replace(/^W\//, "").replaceAll('"', "").toLowerCase();
  return /^[0-9a-f]{64}$/.test(etag) ? `sha256:${etag}` : etag;
}

export function checkEtag(page: Page, ifMatch: string | undefined): void {
  if (ifMatch === undefined) return;
  const etag = normalEtag(ifMatch);
  if (etag === "") throw new UserError("ifMatch is empty. Give the etag of a read, or leave it out.");
  if (etag === "*" || hashMatches(etag, page.etag)) return;
  throw new ConflictError(
    `The page ${
      quote(page.name)
    } changed since it was read: ifMatch is not its etag. Read it again, then redo the change.`,
  );
}

/** The answer to an edit of a passage, which shows too little of a long page to earn its plain etag. */
export function editedFields(saved: Saved): Fields {
  return { page: saved.name, result: saved.outcome, etag: isLong(saved) ? partialHash(saved.etag) : saved.etag };
}
