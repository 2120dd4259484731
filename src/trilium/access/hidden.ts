import { withoutPassword } from "../api/attributes.ts";
import { etapiReader } from "../api/etapi.ts";
import { branchIdOf, childIdsOf } from "../api/ids.ts";
import { listInSlices } from "../api/query/slices.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { FACTS_MAX_AGE_MS, type HiddenNotes, NoteCache, rootKey } from "../caches.ts";
import { EXCLUDE_LABEL, excludedIdsIn, exclusionOf, isExcluded, type PlacedNote } from "./exclusion.ts";
import { reportProtected } from "./journal.ts";
import { FEW_NOTES, inParallel, subtreeOf } from "./lookup.ts";
import { isConcealed, isInRoot, isVisible } from "./visibility.ts";

// Lists of bare ids are filtered from what was true a moment ago, so that a read does not cost a request for each id.

async function findHidden(asker: TriliumCall): Promise<HiddenNotes> {
  // Other calls wait for this answer too, so it does not end with the call that asked.
  const etapi = etapiReader(asker.backend.endpoint);
  const call = { ...asker, etapi, notes: new NoteCache(etapi, (ids) => reportProtected(asker.backend, ids)) };
  const search = `#${EXCLUDE_LABEL} OR note.isProtected = true`;
  const hits = await listInSlices(etapi, { search, includeArchivedNotes: true });
  call.notes.add(hits);
  // An inheritable label has made hits of the children. Below any other, they are still to be fetched.
  const tops = hits.filter((note) => isExcluded(note) && childIdsOf(note).some((id) => !call.notes.has(id)));
  const notes = [hits, ...await inParallel(tops, (top) => subtreeOf(call, top))].flat();

  // Nothing excludes a parent that is neither a hit nor below one.
  const tree = new Map<string, PlacedNote>();
  for (const note of notes) for (const id of note.parentNoteIds) tree.set(id, { parentNoteIds: [] });
  for (const note of notes) tree.set(note.noteId, { parentNoteIds: note.parentNoteIds, exclusion: exclusionOf(note) });

  const hidden: HiddenNotes = new Map(
    hits.filter((note) => note.isProtected).map((note) => [note.noteId, "protected"]),
  );
  await reportProtected(asker.backend, [...hidden.keys()]);
  for (const noteId of excludedIdsIn(tree)) hidden.set(noteId, "excluded");
  void call.backend.indexes.forget(call.backend, hidden);
  return hidden;
}

/** The excluded and the protected notes, as of 30 seconds ago at most or, with `fresh`, as of now. */
export function hiddenNotes(call: TriliumCall, { fresh = false }: { fresh?: boolean } = {}): Promise<HiddenNotes> {
  const { caches } = call.backend;
  if (fresh || !caches.hidden || caches.hidden.until < Date.now()) {
    const entry = caches.hidden = { value: findHidden(call), until: Date.now() + FACTS_MAX_AGE_MS };
    entry.value.catch(() => entry.until = 0);
  }
  return caches.hidden.value;
}

export async function isAnythingHidden(call: TriliumCall): Promise<boolean> {
  return call.grant.trilium.root !== "root" || (await hiddenNotes(call, { fresh: true })).size > 0;
}

async function isIdInRoot(call: TriliumCall, noteId: string): Promise<boolean> {
  const { caches } = call.backend;
  if (call.grant.trilium.root === "root") return true;
  const known = caches.inRoot.get(rootKey(call.grant, noteId));
  if (known && known.until >= Date.now()) return known.value;
  const until = Date.now() + FACTS_MAX_AGE_MS;
  const note = await call.notes.get(noteId);
  const value = note !== undefined && await isInRoot(call, note);
  caches.inRoot.set(rootKey(call.grant, noteId), { value, until });
  return value;
}

async function filterAsync<T>(items: T[], test: (item: T) => Promise<boolean>): Promise<T[]> {
  const verdicts = await Promise.all(items.map(test));
  return items.filter((_, index) => verdicts[index]);
}

/** The visible ones among notes that lie under the caller's root, such as the hits of a search there. Always current. */
export async function visibleAmong(call: TriliumCall, notes: Note[]): Promise<Note[]> {
  const candidates = notes.filter((note) => !isConcealed(note));
  const parentIds = new Set(candidates.flatMap((note) => note.parentNoteIds));
  if (parentIds.size <= FEW_NOTES) return await filterAsync(candidates, (note) => isVisible(call, note));
  const hidden = await hiddenNotes(call, { fresh: true });
  return candidates.filter((note) => !hidden.has(note.noteId));
}

async function isIdKnown(call: TriliumCall, noteId: string): Promise<boolean> {
  return (await hiddenNotes(call)).get(noteId) !== "excluded" && await isIdInRoot(call, noteId);
}

/** A visible note's attributes, without those that a hidden note passes down or that point at one, and without passwords' values. */
export function shownAttributes(call: TriliumCall, note: Note): Promise<Attribute[]> {
  return filterAsync(note.attributes.map(withoutPassword), async ({ noteId: ownerId, type, value }) => {
    const inherited = ownerId !== note.noteId;
    if (inherited && ((await hiddenNotes(call)).has(ownerId) || !await isIdInRoot(call, ownerId))) return false;
    return type === "label" || await isIdKnown(call, value);
  });
}

/** A visible note as the assistant may see it: with no trace of hidden notes. */
export async function shownNote(call: TriliumCall, note: Note): Promise<Note> {
  const hidden = await hiddenNotes(call);
  const parentNoteIds = await filterAsync(note.parentNoteIds, (id) => isIdKnown(call, id));
  const childNoteIds = note.childNoteIds.filter((id) => hidden.get(id) !== "excluded");
  return {
    ...note,
    parentNoteIds,
    childNoteIds,
    parentBranchIds: parentNoteIds.map((id) => branchIdOf(id, note.noteId)),
    childBranchIds: childNoteIds.map((id) => branchIdOf(note.noteId, id)),
    attributes: await shownAttributes(call, note),
  };
}
