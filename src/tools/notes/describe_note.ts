import { formatAttribute, isLink } from "../../trilium/api/attributes.ts";
import { type Definition, parseDefinition, unfilledFields } from "../../trilium/api/definitions.ts";
import type { Note } from "../../trilium/api/types.ts";
import type { Trilium } from "../../trilium/mod.ts";
import type { Fields } from "../define.ts";
import { backlinkList, deadLinkList, listed } from "../shared/links.ts";

function formatField({ type, name, alias, valueType }: Definition): string {
  const details = [
    alias && alias.toLowerCase() !== name.toLowerCase() && JSON.stringify(alias),
    valueType !== "text" && valueType,
  ]
    .filter(Boolean).join(", ");
  return `${type === "label" ? "#" : "~"}${name}${details && ` (${details})`}`;
}

/** What surrounds a note, for the lines above its text. */
export async function describeNote(note: Note, trilium: Trilium): Promise<Fields> {
  const [path, attachments, backlinks, deadLinks] = await Promise.all([
    trilium.pathOf(note),
    trilium.attachmentsOf(note.noteId),
    trilium.backlinksOf(note.noteId),
    trilium.deadLinksOf(note.noteId),
  ]);
  const attributes = note.attributes.filter((attribute) => !isLink(attribute));
  const files = attachments.map(({ title, attachmentId, mime }) => `${title} (${attachmentId}, ${mime})`);
  const inherited = attributes.filter(({ noteId }) => noteId !== note.noteId);
  // The definitions that a collection hands down are for its items.
  const ownFields = attributes.filter((each) => !(note.type === "book" && each.isInheritable && parseDefinition(each)));
  return {
    title: note.title,
    path: path || undefined,
    parents: note.parentNoteIds.join(" ") || undefined,
    type: note.type === "text" ? undefined : `${note.type} ${note.mime}`.trim(),
    modified: note.dateModified.slice(0, 16),
    children: note.childNoteIds.length || undefined,
    attributes: listed(attributes.filter((each) => !inherited.includes(each)).map(formatAttribute), " "),
    inherited: listed(inherited.map((attribute) => formatAttribute({ ...attribute, isInheritable: false })), " "),
    unfilled: listed(unfilledFields(ownFields).map(formatField), " "),
    attachments: listed(files, "; "),
    backlinks: backlinkList(backlinks),
    deadLinks: deadLinkList(deadLinks),
  };
}
