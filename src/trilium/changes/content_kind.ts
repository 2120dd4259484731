import { overlapMessage } from "../../journal/change.ts";
import { ConflictError, ifFound, UserError } from "../../lib/errors.ts";
import { toBytes, toText } from "../../lib/text.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import { HEADING_MARK } from "../../search/blocks.ts";
import { htmlToText } from "../../search/html_text.ts";
import * as access from "../access/mod.ts";
import { hashOf, isSameOnceSaved } from "../api/content.ts";
import type { Bytes, ContentKind } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";
import { removeAttachment } from "../operations/attachments.ts";
import { type Copies, copiesMadeSince, referToCopies } from "../operations/copies.ts";
import { storedContent } from "../operations/stored_content.ts";
import { writeContent } from "../operations/write_content.ts";
import { partOf } from "./footprint.ts";
import type { Kinds } from "./kinds.ts";
import type { ContentVersions, TriliumChange } from "./types.ts";

/** Whether the entity still holds exactly what the change left. */
export function isAsLeft({ blobId }: { blobId: string }, { after, afterHash }: ContentVersions): boolean {
  return blobId === (after ? hashOf(after) : afterHash);
}

/** Only running text is merged. In a spreadsheet or a drawing, two edits that are apart can still depend on each other. */
function isMergeable(kind: ContentKind, { after }: ContentVersions): boolean {
  const { isScanned, isFile } = formatOf(kind);
  return after !== undefined && (isScanned === true || isFile === true);
}

/** The text without the change, keeping every later edit. Where one overlaps it, this is what to tell the caller. */
export async function revertedText(
  what: string,
  kind: ContentKind,
  versions: ContentVersions,
  current: string,
): Promise<{ content: string } | { conflict: string }> {
  if (!isMergeable(kind, versions)) return { conflict: `The content of ${what} has changed since.` };
  const { isHtml } = formatOf(kind);
  const texts = { before: toText(versions.before), after: toText(versions.after!), current };
  const reverted = (await loadRichtext()).revertEdit(texts, isHtml ? "html" : "text");
  if ("content" in reverted) return reverted;
  return {
    conflict: overlapMessage(
      what,
      isHtml ? htmlToText(reverted.overlap).replaceAll(HEADING_MARK, "") : reverted.overlap,
    ),
  };
}

/** Content as read_note would show it, or as it is stored where it cannot be converted. */
export async function viewOf(kind: ContentKind, bytes: Bytes): Promise<string> {
  const { open, isScanned, searchText } = formatOf(kind);
  const text = toText(bytes);
  if (text === "" || !isScanned) return text && (searchText?.(text) ?? text);
  try {
    return (await (await open!(text)).view()).text;
  } catch (error) {
    if (error instanceof UserError) return text;
    throw error;
  }
}

/** Where Trilium has since copied in the attachments that the change referred to, the copies count as part of it. */
async function withCopies(
  call: TriliumCall,
  change: TriliumChange<"content">,
  current: string,
): Promise<{ versions: ContentVersions; copies: Copies }> {
  const after = change.after && formatOf(change).isHtml ? toText(change.after) : "";
  const copies = await copiesMadeSince(call, change.noteId, after, current);
  return { versions: copies.size > 0 ? { ...change, after: toBytes(referToCopies(after, copies)) } : change, copies };
}

export const CONTENT_KIND: Kinds<"content"> = {
  content: {
    describe: () => "changed the content",
    texts: async (_call, change) =>
      change.after && [await viewOf(change, change.before), await viewOf(change, change.after)],
    footprint: ({ noteId }) => partOf(noteId, "content"),
    // A write that gave a restored attachment's references their new id, once the journal has followed it there.
    isVoid: ({ before, after }) => after !== undefined && hashOf(before) === hashOf(after),

    async findApplied(call, change) {
      const note = await call.notes.get(change.noteId);
      if (note?.blobId === change.beforeHash || note?.blobId === hashOf(change.before)) return undefined;
      const current = note && change.after && await ifFound(storedContent(call, note));
      // Trilium may have respelt links in what it was sent.
      return current && isSameOnceSaved(current, change.after!) ? { ...change, after: current } : change;
    },

    async conflict(call, change) {
      const { noteId, type, mime } = change;
      const note = await access.writableNote(call, noteId);
      // Under another type the earlier bytes would mean something else.
      if (note.type !== type || note.mime !== mime) return `The type of note ${noteId} has changed since.`;
      if (isAsLeft(note, change)) return undefined;
      const current = change.after ? toText(await storedContent(call, note)) : "";
      const reverted = await revertedText(
        `note ${noteId}`,
        note,
        (await withCopies(call, change, current)).versions,
        current,
      );
      return "conflict" in reverted ? reverted.conflict : undefined;
    },

    async revert(call, change) {
      let copies: Copies = new Map();
      const { after } = await writeContent(call, change.noteId, {
        restoring: true,
        expectedHash: change.after ? undefined : change.afterHash,
        async rewrite(current, note) {
          if (note.type !== change.type || note.mime !== change.mime) throw access.changedSince(`Note ${note.noteId}`);
          const found = await withCopies(call, change, current);
          copies = found.copies;
          if (!found.versions.after || current === toText(found.versions.after)) return change.before;
          const reverted = await revertedText(`note ${note.noteId}`, note, found.versions, current);
          if ("conflict" in reverted) throw new ConflictError(reverted.conflict);
          await assertNothingNew(call, note, reverted.content, current + toText(change.before));
          return reverted.content;
        },
      });
      for (const [originalId, { attachmentId }] of copies) {
        if (!after.includes(originalId) && !after.includes(attachmentId)) await removeAttachment(call, attachmentId);
      }
    },
  },
};

/** What a note once held goes back unchecked. But a merge is a text that it never held, and could spell a script. */
async function assertNothingNew(call: TriliumCall, kind: ContentKind, merged: string, known: string): Promise<void> {
  if (!formatOf(kind).isHtml) return await access.assertInertFile(call, kind, toBytes(merged));
  const screened = await access.screenHtml(call, merged, { before: known, images: new Map() });
  if (screened.render(new Map()) !== merged) throw new ConflictError("The later edits cannot be kept in this undo.");
}
