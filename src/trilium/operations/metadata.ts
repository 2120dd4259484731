import { UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import { isText } from "../api/mime.ts";
import type { Note, NoteFields } from "../api/types.ts";
import { present } from "../access/hidden.ts";
import { assertNotPage, assertNotScript } from "../access/scripts.ts";
import { resolveId, writableNote } from "../access/visibility.ts";
import type { Session } from "../session.ts";
import { assertValidContent, saveRevision } from "./write_content.ts";
import { screenHtml } from "../access/html.ts";

/** Under a new type or mime the same bytes mean something else, so they are checked as if newly written. */
async function assertContentFits(session: Session, note: Note, next: Note): Promise<void> {
  assertNotPage(session, next);
  if (!isText(next) && !/svg/i.test(next.mime)) return;
  const tooLarge = (): Error =>
    new UserError(`A note over ${formatBytes(EDIT_BYTES)} cannot become ${next.type} here.`);
  const bytes = await session.etapi.content(note.noteId, { limit: { bytes: EDIT_BYTES, tooLarge } });
  await assertValidContent(session, next, bytes);
  if (next.type !== "text" || note.type === "text") return;
  const html = toText(bytes);
  if ((await screenHtml(session, html, "", { images: new Map() })).render(new Map()) !== html) {
    throw new UserError("As a text note, its images would be fetched by Trilium. Remove the <img> tags first.");
  }
}

/** Changes the fields that are given and differ. */
export function updateNote(session: Session, noteId: string, wanted: NoteFields): Promise<Note> {
  return session.exclusively(resolveId(session, noteId), async () => {
    const note = await writableNote(session, noteId);
    const keys = (Object.keys(wanted) as (keyof NoteFields)[]).filter((key) =>
      (wanted[key] ?? note[key]) !== note[key]
    );
    if (keys.length === 0) return await present(session, note);
    const only = (source: NoteFields): NoteFields => Object.fromEntries(keys.map((key) => [key, source[key]]));
    const next = { ...note, ...only(wanted) };
    await assertNotScript(session, note);
    if (keys.includes("type") || keys.includes("mime")) {
      await assertNotScript(session, next);
      await assertContentFits(session, note, next);
      // An editor for the new type may overwrite content that it cannot read.
      await saveRevision(session, note);
    }
    const updated = await session.etapi.patchNote(note.noteId, only(wanted));
    const [earlier, left] = [only(note), JSON.stringify(only(updated))];
    session.record({
      noteId: note.noteId,
      conflict: async (undoing) =>
        JSON.stringify(only(await writableNote(undoing, updated.noteId))) === left
          ? undefined
          : `The ${keys.join(" or ")} of note ${updated.noteId} has changed since.`,
      revert: (undoing) => updateNote(undoing, updated.noteId, earlier),
    });
    return await present(session, updated);
  });
}
