import { pageOfList } from "../../lib/paging.ts";
import type { Note } from "../../trilium/api/types.ts";

const CHILDREN_SHOWN = 100;
const ATTRIBUTE_TOKENS = 2_500;

/**
 * A note for a result. A folder of thousands, or a note with as many links, is cut with a count. The `blobId` is the plain
 * hash, so it is left to the read that shows the content's end.
 */
export function noteJson({ blobId: _, ...note }: Note): object {
  const { results: attributes, total } = pageOfList(note.attributes, { budget: ATTRIBUTE_TOKENS });
  const children = note.childNoteIds.length;
  return {
    ...note,
    childNoteIds: note.childNoteIds.slice(0, CHILDREN_SHOWN),
    childBranchIds: note.childBranchIds.slice(0, CHILDREN_SHOWN),
    attributes,
    ...(children > CHILDREN_SHOWN && { moreChildren: `${children} in all; get_tree lists them` }),
    ...(total > attributes.length && { moreAttributes: `${total} in all; read_note lists them` }),
  };
}
