import { UserError } from "../../../lib/errors.ts";
import { defineTool } from "../../define.ts";
import { creationDates } from "../../shared/creation_dates.ts";
import { CREATION_DATES, Mime, NoteId, NoteType, Title } from "../../shared/params.ts";

export const updateNoteMetadata = defineTool({
  name: "update_note_metadata",
  backend: "trilium",
  access: "update",
  compact: true,
  description: "Rename a note, or change its type, mime or creation date. The content is not converted.",
  input: {
    noteId: NoteId,
    title: Title.optional(),
    noteType: NoteType.optional(),
    mime: Mime.optional(),
    ...CREATION_DATES,
  },
  async run({ noteId, title, noteType: type, mime, ...dates }, { trilium, timeZone }) {
    const fields = { title, type, mime, ...creationDates(dates, timeZone) };
    if (Object.values(fields).every((value) => value === undefined)) {
      throw new UserError("Give at least one of title, noteType, mime, dateCreated and utcDateCreated.");
    }
    const note = await trilium.updateNote(noteId, fields);
    const { dateCreated, utcDateCreated } = note;
    return {
      json: { noteId: note.noteId, title: note.title, type: note.type, mime: note.mime, dateCreated, utcDateCreated },
    };
  },
});
