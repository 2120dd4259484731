import { isUtf8 } from "node:buffer";
import { quote, UserError } from "../../lib/errors.ts";
import { toBytes, toText } from "../../lib/text.ts";
import type { AttachmentFields, Bytes, Note, NoteKind } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import type { RunJob } from "../formats/format.ts";
import { formatOf } from "../formats/mod.ts";
import { looksLikeJson } from "../formats/rendered.ts";

// What Trilium's browser UI does when it saves a mind map, canvas, spreadsheet or collection, and ETAPI does not.

const RECALCULATION_MS = 20_000;
/** Trilium erases an attachment of these roles when its note does not use it. */
const ERASED_ROLES = ["image", "file"];

/** `after`, with the values that follow from the change. */
export async function recalculated(call: TriliumCall, note: NoteKind, before: string, after: string): Promise<string> {
  const { recalculate } = formatOf(note);
  if (after === before) return after;
  const run: RunJob = (job, input) =>
    call.backend.sandbox.run(job, input, { signal: call.signal, budget: { ms: RECALCULATION_MS } });
  return await recalculate?.({ before, after }, run) ?? after;
}

export function noteStalePreview(call: TriliumCall, note: NoteKind): void {
  if (!formatOf(note).hasPreview) return;
  call.notices.add(
    "Only Trilium's browser UI renews the preview picture that includes and shares show, at the next edit there.",
  );
}

/** For stored JSON that the caller wrote itself. Where it cannot be recomputed it is kept as given, with a notice. */
export async function recalculatedJson(
  call: TriliumCall,
  note: NoteKind,
  before: string,
  bytes: Bytes,
): Promise<Bytes> {
  if (!formatOf(note).isDrawn || !isUtf8(bytes)) return bytes;
  try {
    return toBytes(await recalculated(call, note, before, toText(bytes)));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    call.notices.add(`Formulas show the results that you gave them. ${error.message}`);
    return bytes;
  }
}

/** What to store for a new note, which may be written as read_note would show it. */
export async function firstContent(
  call: TriliumCall,
  note: NoteKind & { title: string },
  bytes: Bytes,
): Promise<Bytes> {
  const { fromText } = formatOf(note);
  if (!fromText || !isUtf8(bytes)) return bytes;
  const text = new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
  if (text.trim() === "") return new Uint8Array();
  noteStalePreview(call, note);
  if (looksLikeJson(text)) return await recalculatedJson(call, note, "", bytes);
  return toBytes(await recalculated(call, note, "", await fromText(text, note.title)));
}

/** Refuses an attachment that Trilium's UI would remove. `ownId` is that of the attachment, if it exists already. */
export async function assertKeptByUi(
  call: TriliumCall,
  note: Note,
  file: AttachmentFields,
  ownId?: string,
): Promise<void> {
  const { role, title } = file;
  if (!ownId && formatOf(note).isDrawn && ERASED_ROLES.includes(role)) {
    throw new UserError(
      `Trilium erases the attachments that a ${note.type} note does not use, and only its editor can place one. ` +
        "Keep the file as a child note, with create_note.",
    );
  }
  // Without its role, the second would be taken for a change of the settings, and have no effect.
  if (role !== "viewConfig" && (ownId || !title?.endsWith(".json"))) return;
  const twin = (await call.etapi.attachments(note.noteId))
    .find((each) => each.role === "viewConfig" && each.title === title && each.attachmentId !== ownId);
  if (twin) {
    throw new UserError(
      `Note ${note.noteId} has a ${quote(title)} already, and Trilium keeps or uses only one. Change it with ` +
        `edit_note, giving ${twin.attachmentId} as noteId.`,
    );
  }
}
