import { z } from "zod";
import { counted } from "../../../lib/text.ts";
import { defineTool } from "../../define.ts";
import { Hash, NoteId } from "../../shared/params.ts";
import { loadContent, sourceOf } from "../../shared/source.ts";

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
  async run(
    { noteId, searchPattern, replacePattern, expectedHash, useRegex, searchFlags, revision },
    { trilium, operation },
  ) {
    const { replaceText } = await loadContent();
    const pattern = { find: searchPattern, replace: replacePattern, useRegex, flags: searchFlags };
    let replacements = 0;
    const { note, contentHash } = await trilium.writeContent(noteId, (stored, note) => {
      const { content, count, onlyInMarkup } = replaceText(sourceOf(note, stored), pattern);
      if (onlyInMarkup) {
        operation.notices.add("Only the note's markup matches, and this tool changes visible text. Use edit_note.");
      }
      replacements = count;
      return content;
    }, { expectedHash, revision });
    return {
      json: { noteId: note.noteId, replacements, message: `${counted(replacements, "replacement")} made`, contentHash },
    };
  },
});
