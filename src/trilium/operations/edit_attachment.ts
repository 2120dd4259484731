import { isUtf8 } from "node:buffer";
import { ifFound, NotFoundError, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES } from "../../lib/limits.ts";
import { hashMatches } from "../../lib/paging.ts";
import { toBytes, toText } from "../../lib/text.ts";
import type { Edit } from "../../richtext/mod.ts";
import * as access from "../access/mod.ts";
import { hashOf } from "../api/content.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";
import { replaceAttachmentContent, withAttachment } from "./attachments.ts";
import { diffOf, editNote } from "./edit_text.ts";
import { storedContent } from "./stored_content.ts";

type EditRequest = { edits: Edit[]; expectedHash?: string; dryRun?: boolean };
/** `count` is the number of replacements. `diff` is absent where nothing changed. */
type Edited = { count: number; contentHash: string; diff?: string };

function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

function editAttachment(call: TriliumCall, id: string, { edits, expectedHash, dryRun }: EditRequest): Promise<Edited> {
  return withAttachment(call, id, async ({ attachment }) => {
    const { mime } = attachment;
    const { open } = formatOf({ mime });
    const notText = new UserError(
      `Attachment ${id} is not stored as text (${mime}), so it cannot be edited. It can only be replaced whole.`,
    );
    if (!open) throw notText;
    const bytes = await storedContent(call, attachment, EDIT_BYTES);
    const hash = hashOf(bytes);
    if (expectedHash !== undefined && !hashMatches(expectedHash, hash)) throw access.changedSince(`Attachment ${id}`);
    if (!isUtf8(bytes)) throw notText;

    const before = toText(bytes);
    const document = await open(before);
    const { content, count } = await document.applyEdits(edits);
    if (content === before) return { count, contentHash: hash };
    // Trilium keeps the settings of boards, tables and maps in such files.
    if (/json/.test(mime) && isJson(before) && !isJson(content)) {
      throw new UserError(`Attachment ${id} is JSON, and after this edit it would not be.`);
    }
    const diff = await document.diffTo(content);
    if (dryRun) return { count, diff, contentHash: hash };
    const contentHash = await replaceAttachmentContent(call, id, { bytes: toBytes(content), expectedHash: hash });
    return { count, diff, contentHash };
  });
}

/** Edits the note of this id or, where there is none, the text attachment. */
export async function editNoteOrAttachment(call: TriliumCall, id: string, request: EditRequest): Promise<Edited> {
  try {
    const written = await editNote(call, id, request);
    const { count, contentHash, changed } = written;
    return { count, contentHash, diff: changed ? await diffOf(call, written) : undefined };
  } catch (error) {
    if (!(error instanceof NotFoundError) || !await ifFound(access.visibleAttachment(call, id))) throw error;
    return await editAttachment(call, id, request);
  }
}
