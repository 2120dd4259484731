import { z } from "zod";
import type { NoteFormat } from "./format.ts";
import { jsonNote, readJson } from "./json.ts";
import { openRendered, outline } from "./rendered.ts";

const Notes = z.looseObject({ notes: z.array(z.looseObject({ noteId: z.string() })).optional() });

/** Without `transform`, Trilium shows the map as empty, and saves it so at the next edit. */
const RelationMapJson = Notes.extend({ transform: z.looseObject({}).optional() })
  .refine(({ notes, transform }) => !notes?.length || transform, {
    path: ["transform"],
    error: 'a map with notes needs one, such as {"x":0,"y":0,"scale":1}',
  });

/** The ids of the notes on a map. Its lines are not stored in it: they are the relations between those notes. */
export function mappedNoteIds(content: string): string[] | undefined {
  const map = content.trim() === "" ? {} : readJson(Notes, content);
  return map && [...new Set(map.notes?.map(({ noteId }) => noteId))];
}

export const RELATION_MAP_HINT =
  "To draw a line, give one of its notes a relation to another with set_attributes. get_note_content and " +
  "update_note_content reach the stored JSON, which places the notes.";

/** Its outline needs other notes, and so is made in operations/collections.ts. */
export const RELATION_MAP_NOTE: NoteFormat = {
  ...jsonNote("relationMap", RelationMapJson),
  open: (content) => openRendered(content, (json) => mappedNoteIds(json) && outline([], RELATION_MAP_HINT)),
  hasLinks: () => true,
};
