import { z } from "zod";
import { counted } from "../../../lib/text.ts";
import { defineTool } from "../../define.ts";
import { Hash, NoteId } from "../../shared/params.ts";

export const searchAndReplaceNote = defineTool({
  name: "search_and_replace_note",
  backend: "trilium",
  access: "update",
  description:
    "Regex or literal replace in one note's visible text; markup is never altered. $0 is the match, $1 a group.",
  input: {
    noteId: NoteId,
    searchPattern: z.string().min(1),
    replacePattern: z.string(),
    expectedHash: Hash,
    useRegex: z.boolean().default(true),
    searchFlags: z.string().default("gi"),
    revision: z.boolean().default(true),
  },
  async run({ noteId, searchPattern, replacePattern, useRegex, searchFlags, ...options }, { trilium }) {
    const pattern = { find: searchPattern, replace: replacePattern, useRegex, flags: searchFlags };
    const { note, count, contentHash } = await trilium.replaceInNote(noteId, pattern, options);
    const message = `${counted(count, "replacement")} made`;
    return { json: { noteId: note.noteId, replacements: count, message, contentHash } };
  },
});
