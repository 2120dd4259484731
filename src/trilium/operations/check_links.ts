import { ifFound, NotFoundError, UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { isLink, labelOf, ownedAttributes } from "../api/attributes.ts";
import { EMPTY_BLOB_ID, hashOf } from "../api/content.ts";
import { EVERY_NOTE } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import type { ContentLinks } from "../caches.ts";
import { formatOf } from "../formats/mod.ts";
import { canLink, isMarkdownNote, linksIn, linksInQuery, type NoteLink } from "../formats/note_links.ts";
import { readNote } from "./read_content.ts";

// Links that lead nowhere, and notes that no link leads to.

export type DeadLink = NoteLink | { kind: "attachment"; attachmentId: string };

function contentLinksIn(note: Note, content: string): ContentLinks {
  return { links: linksIn(note, content), attachmentIds: [...formatOf(note).references?.idsIn(content) ?? []] };
}

function withQueryLinks(note: Note, found: ContentLinks): ContentLinks {
  const query = note.type === "search" && labelOf({ attributes: ownedAttributes(note) }, "searchString");
  return query ? { ...found, links: linksInQuery(query.value) } : found;
}

export async function contentLinksOf(call: TriliumCall, note: Note): Promise<ContentLinks> {
  const none = { links: [], attachmentIds: [] };
  if (!canLink(note) || note.blobId === EMPTY_BLOB_ID) return withQueryLinks(note, none);
  const keyOf = (hash: string): string => `${note.type} ${note.mime} ${hash}`;
  const cached = call.backend.caches.links.get(keyOf(note.blobId));
  if (cached) return cached;
  const bytes = await ifFound(call.etapi.content(note.noteId));
  if (!bytes) return none;
  // A copy, since a piece of a string keeps the whole content in memory.
  const found = structuredClone(contentLinksIn(note, toText(bytes)));
  call.backend.caches.links.set(keyOf(hashOf(bytes)), found);
  return found;
}

async function isAttachmentDead(call: TriliumCall, attachmentId: string): Promise<boolean> {
  try {
    await access.visibleAttachment(call, attachmentId);
    return false;
  } catch (error) {
    if (error instanceof NotFoundError) return true;
    if (error instanceof UserError && error.constructor === UserError) return false;
    throw error;
  }
}

async function deadAmong(call: TriliumCall, note: Note, { links, attachmentIds }: ContentLinks): Promise<DeadLink[]> {
  // Trilium drops the relation that it keeps for a link when the target is deleted, so these need no request.
  const shown = links.length === 0 ? [] : await access.shownAttributes(call, note);
  const living = new Set(shown.filter(isLink).map(({ value }) => value));
  const deadIds = await access.deadIds(call, links.map(({ noteId }) => noteId).filter((id) => !living.has(id)));
  const dead: DeadLink[] = links.filter(({ noteId }) => deadIds.has(noteId));
  const own = attachmentIds.length === 0 ? [] : await call.etapi.attachments(note.noteId);
  for (const attachmentId of attachmentIds.filter((id) => !own.some((each) => each.attachmentId === id))) {
    if (await isAttachmentDead(call, attachmentId)) dead.push({ kind: "attachment", attachmentId });
  }
  return dead;
}

/** What a note that has just been read links to in vain. */
export async function deadLinksOf(call: TriliumCall, noteId: string): Promise<DeadLink[]> {
  const note = await access.visibleNote(call, noteId);
  const content = canLink(note) ? (await readNote(call, noteId)).content.text : undefined;
  return await deadAmong(call, note, withQueryLinks(note, contentLinksIn(note, content ?? "")));
}

type Named = Pick<Note, "noteId" | "title">;

export interface LinkReport {
  checked: number;
  broken: (Named & { dead: DeadLink[] })[];
  /** No visible note links or relates to these, inside the subtree or outside it. */
  unlinked: Named[];
  /** How many more have no link and need none. */
  passedOver: number;
}

/** Such a note shows or runs its children. */
const USES_CHILDREN = new Set(["book", "render", "code", "relationMap"]);
const FOUND_BY_LABEL = ["dateNote", "weekNote", "monthNote", "quarterNote", "yearNote", "template", "archived"];

/** Folders, clones, journal days and the like are reached without a link, and would bury the notes that are adrift. */
function needsNoLink(note: Note, visible: ReadonlyMap<string, Note>): boolean {
  const parents = note.parentNoteIds.flatMap((id) => visible.get(id) ?? []);
  return note.childNoteIds.some((id) => visible.has(id)) || parents.length > 1 ||
    ["book", "search", "render"].includes(note.type) || FOUND_BY_LABEL.some((name) => labelOf(note, name)) ||
    parents.some((parent) => USES_CHILDREN.has(parent.type) && !isMarkdownNote(parent) || labelOf(parent, "dateNote"));
}

export async function checkLinks(call: TriliumCall, ancestorNoteId: string): Promise<LinkReport> {
  const top = await access.visibleNote(call, ancestorNoteId);
  const visible = await access.visibleMatches(call, EVERY_NOTE);
  const visibleById = new Map(visible.map((note) => [note.noteId, note]));
  const subtree = (await access.subtreeOf(call, top)).filter(({ noteId }) => visibleById.has(noteId));
  const inside = new Set(subtree.map(({ noteId }) => noteId));
  // Outside the subtree, a text note's relations stand for its links. Other types may have none.
  const read = visible.filter((note) => inside.has(note.noteId) || !formatOf(note).isHtml);

  const linked = new Set<string>();
  const addLink = (from: Note, to: string): unknown => to !== from.noteId && linked.add(to);
  for (const note of visible) {
    for (const { type, value } of ownedAttributes(note)) if (type === "relation") addLink(note, value);
  }
  const deadByNote = new Map<string, DeadLink[]>();
  let done = 0;
  await access.inParallel(read, async (note) => {
    const found = await contentLinksOf(call, note);
    for (const { noteId } of found.links) addLink(note, noteId);
    if (inside.has(note.noteId)) deadByNote.set(note.noteId, await deadAmong(call, note, found));
    if (++done % 100 === 0) call.progress(done, read.length);
  });
  const unlinked = subtree.filter(({ noteId }) => noteId !== top.noteId && !linked.has(noteId));
  const adrift = unlinked.filter((note) => !needsNoLink(note, visibleById));
  return {
    checked: subtree.length,
    broken: subtree.map(({ noteId, title }) => ({ noteId, title, dead: deadByNote.get(noteId) ?? [] }))
      .filter(({ dead }) => dead.length > 0),
    unlinked: adrift.map(({ noteId, title }) => ({ noteId, title })),
    passedOver: unlinked.length - adrift.length,
  };
}
