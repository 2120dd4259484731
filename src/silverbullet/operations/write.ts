import { ConflictError, quote, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../lib/limits.ts";
import { occurrences } from "../../richtext/edit/find.ts";
import { readReplacing } from "../../richtext/mapped_text.ts";
import type { Edit } from "../../richtext/mod.ts";
import { assertEtag, assertRight, assertSeenWhole, assertSize } from "../access/rules.ts";
import { type SilverBulletCall, withPages } from "../backend.ts";
import { writePage } from "../changes.ts";
import { asTableContinuation } from "../syntax/tables.ts";
import { splitBom, withEndingsOf } from "../syntax/text.ts";
import { editPage, type PageEdit, type Saved } from "./edit.ts";
import { pageOf } from "./read.ts";

// The writes that tools make. `page` is a name in any of the forms that people write.

async function edit(call: SilverBulletCall, page: string, pageEdit: PageEdit): Promise<Saved> {
  assertRight(call, "update");
  return await editPage(call, await call.folder.resolve(page, pageEdit.intent, call.signal), pageEdit);
}

type NewText = { content: string; mustBeNew: boolean; ifMatch?: string };

export function replacePage(call: SilverBulletCall, page: string, text: NewText): Promise<Saved> {
  const { content, mustBeNew, ifMatch } = text;
  return edit(call, page, {
    intent: "whole",
    create(name) {
      if (ifMatch === undefined) return content;
      throw new ConflictError(`The page ${quote(name)} no longer exists. To create it, leave out ifMatch.`);
    },
    change(current) {
      if (mustBeNew) {
        throw new ConflictError(`The page ${quote(current.name)} already exists. Edit it, or choose another name.`);
      }
      assertEtag(current, ifMatch);
      assertSeenWhole(current, ifMatch);
      const { bom, body } = splitBom(current.text);
      if (content === body) return current.text;
      return (splitBom(content).bom ? "" : bom) + withEndingsOf(body, content);
    },
  });
}

export function appendToPage(call: SilverBulletCall, page: string, content: string, separator: string): Promise<Saved> {
  return edit(call, page, {
    intent: "passage",
    create: () => content,
    change({ text }) {
      const { bom, body } = splitBom(text);
      const kept = body.trimEnd();
      const addition = splitBom(content).body;
      const rows = separator.trim() === "" ? asTableContinuation(kept, addition) : undefined;
      return bom + kept + withEndingsOf(body, rows ?? (kept ? separator : "") + addition);
    },
  });
}

type Replaced = Saved & { replaced: number };

/** Finds the text whichever line endings it and the page have. */
export async function replaceInPage(call: SilverBulletCall, page: string, change: Required<Edit>): Promise<Replaced> {
  const { find, replace, all } = change;
  let replaced = 0;
  const saved = await edit(call, page, {
    intent: "passage",
    change({ name, text }) {
      const plain = readReplacing(text, /\r\n/g, () => "\n");
      const matches = find.isWellFormed() ? occurrences(plain.text, { find: find.replaceAll("\r\n", "\n"), all }) : [];
      replaced = matches.length;
      if (replaced === 0) {
        throw new UserError(`${quote(find)} was not found in ${quote(name)}. Copy the text exactly from sb_read_page.`);
      }
      if (replaced > 1 && !all) {
        const advice = "Add text around it to make it unique, or set all.";
        throw new UserError(`${quote(find)} occurs ${replaced} times in ${quote(name)}. ${advice}`);
      }
      if (replaced * replace.length > EDIT_BYTES) {
        throw new UserError(`That would make ${quote(name)} larger than the limit of ${formatBytes(EDIT_BYTES)}.`);
      }
      const ranges = matches.map((match) => plain.extent(match));
      const kept = ranges.map(({ start }, at) => text.slice(ranges[at - 1]?.end ?? 0, start));
      return [...kept, text.slice(ranges.at(-1)!.end)].join(withEndingsOf(text, replace));
    },
  });
  return { ...saved, replaced };
}

/** Returns the page's name. */
export async function deletePage(call: SilverBulletCall, page: string, ifMatch: string | undefined): Promise<string> {
  assertRight(call, "delete");
  const { folder, signal } = call;
  const name = await folder.resolve(page, "whole", signal);
  await withPages(call, [name], async () => {
    const before = await folder.read(name, { signal });
    if (!before) throw await folder.notFound(name, signal);
    // There is no trash, so what is deleted has to fit the journal.
    assertSize(name, before.bytes.length);
    assertEtag(pageOf(name, before), ifMatch);
    await writePage(call, { name, before, after: undefined });
  });
  return name;
}
