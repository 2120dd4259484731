import { isUtf8 } from "node:buffer";
import { setTimeout as delay } from "node:timers/promises";
import { quote, UserError } from "../../lib/errors.ts";
import { toBytes } from "../../lib/text.ts";
import { assertNoNewScript, assertSize } from "../access/rules.ts";
import { contentOf } from "../api/files.ts";
import { type SilverBulletCall, withPages } from "../backend.ts";
import { StaleError, writePage } from "../changes.ts";
import { checkNewName } from "../syntax/page_name.ts";
import { type Page, pageOf, partialEtag } from "./read.ts";

export interface Saved {
  name: string;
  /** Partial after a change to a passage of a long page. */
  etag: string;
  outcome: "created" | "updated" | "unchanged";
}

export interface PageEdit {
  /** A change to a passage is made anew when the page has changed meanwhile. A change to the whole page is refused. */
  intent: "passage" | "whole";
  /** The new text. May be called again. */
  change(page: Page): string;
  /** The text for a page that does not exist. Without it, that is an error. */
  create?(name: string): string;
}

const ATTEMPTS = 6;

export function editPage(call: SilverBulletCall, name: string, edit: PageEdit): Promise<Saved> {
  return withPages(call, [name], async () => {
    for (let attempt = 1;; attempt++) {
      try {
        return await editOnce(call, name, edit);
      } catch (error) {
        if (!(error instanceof StaleError) || edit.intent === "whole" || attempt === ATTEMPTS) throw error;
        // At random, so that two writers do not meet again.
        await delay(Math.random() * 20 * attempt);
      }
    }
  });
}

async function editOnce(call: SilverBulletCall, name: string, edit: PageEdit): Promise<Saved> {
  const before = await call.folder.read(name, { signal: call.signal });
  if (before) assertSize(name, before.bytes.length);
  if (before && edit.intent === "passage" && !isUtf8(before.bytes)) {
    throw new UserError(`The page ${quote(name)} is not UTF-8, so editing it would damage its other characters.`);
  }
  const page = before && pageOf(name, before);
  const text = page ? edit.change(page) : await firstText(call, name, edit);
  const after = contentOf(toBytes(text));
  const saved = { name, etag: edit.intent === "whole" ? after.etag : partialEtag({ name, text, etag: after.etag }) };
  if (after.etag === before?.etag) return { ...saved, outcome: "unchanged" };
  assertSize(name, after.bytes.length);
  assertNoNewScript(call, page?.text ?? "", text);
  await writePage(call, { name, before, after });
  return { ...saved, outcome: before ? "updated" : "created" };
}

async function firstText({ folder, signal, notices }: SilverBulletCall, name: string, edit: PageEdit): Promise<string> {
  if (!edit.create) throw await folder.notFound(name, signal);
  checkNewName(name);
  const [similar] = edit.intent === "passage" ? await folder.lookalikes(name, signal) : [];
  if (similar) {
    const advice = "Use that name, or sb_write_page for a new page.";
    throw new UserError(`There is no page ${quote(name)}, but there is ${quote(similar)}. ${advice}`);
  }
  if (folder.prefix && name.startsWith(folder.prefix)) {
    notices.add(`Names start inside ${folder.prefix}, so this page is ${folder.prefix}${name} in the space.`);
  }
  return edit.create(name);
}
