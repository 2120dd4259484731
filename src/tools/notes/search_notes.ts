import { z } from "zod";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { NoteId, Offset } from "../shared/params.ts";

export const searchNotes = defineTool({
  name: "search_notes",
  access: "read",
  compact: true,
  description:
    'Search notes and files. Words, "phrases" or a question give the best hits, with the matching sentence. ' +
    "Trilium conditions may follow or stand alone: #label, #year >= 2000, note.title *=* plan, " +
    "note.dateModified >= TODAY-7, AND, OR, not(). * matches all.",
  hint: 'Find notes with search_notes: words and "phrases" first, then conditions: #label, #!label, #year >= 2000, ' +
    "note.title *=* x (also content, type, dateModified >= TODAY-7), ~relation.noteId = ID, note.ancestors.noteId = ID, joined by AND, OR, not(…) " +
    "and parentheses; last, orderBy note.title desc. Operators: = != *=* (contains) =* (starts) *= (ends) %= (regex) < >.",
  input: {
    search: z.string(),
    ancestorNoteId: NoteId.optional(),
    ancestorDepth: z.string().optional().describe("eq1, lt3, gt2"),
    fastSearch: z.boolean().optional().describe("Skip content"),
    includeArchivedNotes: z.boolean().optional(),
    orderBy: z.string().optional().describe("title, dateModified, #label…"),
    orderDirection: z.enum(["asc", "desc"]).optional(),
    limit: z.int().min(1).optional().describe("Default 10"),
    offset: Offset,
    debug: z.boolean().optional(),
  },
  async run({ debug, ...request }, { trilium }) {
    const { hits, total, sentToTrilium } = await trilium.findNotes(request);
    const { results } = pageOfList(hits);
    const end = (request.offset ?? 0) + results.length;
    return {
      json: {
        results,
        total,
        nextOffset: end < total ? end : undefined,
        debug: debug ? { answeredBy: sentToTrilium ? "Trilium" : "index", sentToTrilium } : undefined,
      },
    };
  },
});
