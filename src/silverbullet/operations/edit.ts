import { isUtf8 } from "node:buffer";
import { setTimeout as delay } from "node:timers/promises";
import type { Call } from "../../journal/call.ts";
import { quote, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../lib/limits.ts";
import { toBytes, toText } from "../../lib/text.ts";
import { contentOf, type StoredFile } from "../api/files.ts";
import { checkNewName } from "../syntax/page_name.ts";
import { addedScript } from "../access/scripts.ts";
import type { Parts } from "./parts.ts";
import { StaleError } from "./writer.ts";

export interface Page {
  name: string;
  /** With its BOM, if it has one. */
  text: string;
  etag: string;
}

export interface Saved extends Page {
  outcome: "created" | "updated" | "unchanged";
}

export interface Edit {
  /** A change to a passage is made anew when the page has changed meanwhile. A change to the whole page is refused. */
  intent: "passage" | "whole";
  /** The new text. May be called again. */
  change(page: Page): string;
  /** The text for a page that does not exist. Without it, that is an error. */
  create?(name: string): string;
}

const ATTEMPTS = 6;

export const pageOf = (name: string, { bytes, etag }: StoredFile): Page => ({ name, text: toText(bytes), etag });

export function checkSize(name: string, bytes: number): void {
  if (bytes <= EDIT_BYTES) return;
  throw new UserError(
    `At ${formatBytes(bytes)}, ${quote(name)} is past the limit for a change: ${formatBytes(EDIT_BYTES)}.`,
  );
}

/** Judges the whole page as it would be stored, so it makes no difference how the text was put together. */
export function checkScripts({ allowScripts }: Parts, before: string, after: string): void {
  const script = allowScripts ? undefined : addedScript(before, after);
  if (!script) return;
  const line = after.slice(0, script.start).split("\n").length;
  throw new UserError(
    `This would add or change ${script.what}, which SilverBullet can run as code (line ${line}: ` +
      `${
        quote(after.slice(script.start, script.end))
      }). To only show it, put it in an ordinary code block that is not ` +
      "nested or in a template. The owner can allow scripts with ALLOW_SCRIPTS=true.",
  );
}

export function editPage(parts: Parts, name: string, edit: Edit, call: Call, subject?: string): Promise<Saved> {
  return parts.writer.hold([name], async () => {
    for (let attempt = 1;; attempt++) {
      try {
        return await editOnce(parts, name, edit, call, subject);
      } catch (error) {
        if (!(error instanceof StaleError) || edit.intent === "whole" || attempt === ATTEMPTS) throw error;
        // At random, so that two writers do not meet again.
        await delay(Math.random() * 20 * attempt);
      }
    }
  });
}

async function editOnce(parts: Parts, name: string, edit: Edit, call: Call, subject?: string): Promise<Saved> {
  const before = await parts.folder.read(name, { signal: call.signal });
  if (before) checkSize(name, before.bytes.length);
  if (before && edit.intent === "passage" && !isUtf8(before.bytes)) {
    throw new UserError(`The page ${quote(name)} is not UTF-8, so editing it would damage its other characters.`);
  }
  const page = before && pageOf(name, before);
  const text = page ? edit.change(page) : await firstText(parts, name, edit, call);
  const after = contentOf(toBytes(text));
  const saved = { name, text, etag: after.etag };
  if (after.etag === before?.etag) return { ...saved, outcome: "unchanged" };
  checkSize(name, after.bytes.length);
  checkScripts(parts, page?.text ?? "", text);
  call.signal.throwIfAborted();
  await parts.writer.apply({ name, before, after, subject }, call);
  return { ...saved, outcome: before ? "updated" : "created" };
}

async function firstText({ folder }: Parts, name: string, edit: Edit, { signal, operation }: Call): Promise<string> {
  if (!edit.create) throw await folder.notFound(name, signal);
  checkNewName(name);
  const [similar] = edit.intent === "passage" ? await folder.lookalikes(name, signal) : [];
  if (similar) {
    throw new UserError(
      `There is no page ${quote(name)}, but there is ${
        quote(similar)
      }. Use that name, or sb_write_page for a new page.`,
    );
  }
  if (folder.prefix && name.startsWith(folder.prefix)) {
    operation.notices.add(`Names start inside ${folder.prefix}, so this page is ${folder.prefix}${name} in the space.`);
  }
  return edit.create(name);
}
