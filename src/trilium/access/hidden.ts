import { branchIdOf } from "../api/ids.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { HiddenNotes } from "../recent.ts";
import { Session } from "../session.ts";
import { EXCLUDE_LABEL, isConcealed, isExcluded, isInRoot } from "./visibility.ts";

// Lists of bare ids are filtered from what was true a moment ago, so that a read does not cost a request for each id.

const MAX_AGE_MS = 30_000;

async function findHidden({ connection, call }: Session): Promise<HiddenNotes> {
  // Other calls wait for this answer too, so it does not end with the call that asked.
  const { etapi } = new Session(connection, { ...call, signal: new AbortController().signal });
  const search = `#${EXCLUDE_LABEL} OR note.isProtected = true`;
  const notes = (await etapi.search({ search, includeArchivedNotes: true })).filter(isConcealed);
  return new Map(notes.map((note) => [note.noteId, isExcluded(note) ? "excluded" : "protected"]));
}

/** The excluded and the protected notes, as of 30 seconds ago at most or, with `fresh`, as of now. */
export function hiddenNotes(session: Session, { fresh = false }: { fresh?: boolean } = {}): Promise<HiddenNotes> {
  const { recent } = session.connection;
  if (fresh || !recent.hidden || recent.hidden.until < Date.now()) {
    const entry = recent.hidden = { value: findHidden(session), until: Date.now() + MAX_AGE_MS };
    entry.value.catch(() => entry.until = 0);
  }
  return recent.hidden.value;
}

export async function isAnythingHidden(session: Session): Promise<boolean> {
  return session.connection.root !== "root" || (await hiddenNotes(session, { fresh: true })).size > 0;
}

async function isIdInRoot(session: Session, noteId: string): Promise<boolean> {
  const { root, recent } = session.connection;
  if (root === "root") return true;
  const known = recent.inRoot.get(noteId);
  if (known && known.until >= Date.now()) return known.value;
  const until = Date.now() + MAX_AGE_MS;
  const note = await session.lookup(noteId);
  const value = note !== undefined && await isInRoot(session, note);
  recent.inRoot.set(noteId, { value, until });
  return value;
}

async function keep<T>(items: T[], test: (item: T) => Promise<boolean>): Promise<T[]> {
  const verdicts = await Promise.all(items.map(test));
  return items.filter((_, index) => verdicts[index]);
}

async function isIdKnown(session: Session, noteId: string): Promise<boolean> {
  return (await hiddenNotes(session)).get(noteId) !== "excluded" && await isIdInRoot(session, noteId);
}

/** A visible note's attributes, without those that a hidden note passes down or that point at one. */
export function shownAttributes(session: Session, note: Note): Promise<Attribute[]> {
  return keep(note.attributes, async ({ noteId: ownerId, type, value }) => {
    const inherited = ownerId !== note.noteId;
    if (inherited && ((await hiddenNotes(session)).has(ownerId) || !await isIdInRoot(session, ownerId))) return false;
    return type === "label" || await isIdKnown(session, value);
  });
}

/** A visible note as the assistant may see it: with no trace of hidden notes. */
export async function present(session: Session, note: Note): Promise<Note> {
  const hidden = await hiddenNotes(session);
  const parentNoteIds = await keep(note.parentNoteIds, (id) => isIdKnown(session, id));
  const childNoteIds = note.childNoteIds.filter((id) => hidden.get(id) !== "excluded");
  return {
    ...note,
    parentNoteIds,
    childNoteIds,
    parentBranchIds: parentNoteIds.map((id) => branchIdOf(id, note.noteId)),
    childBranchIds: childNoteIds.map((id) => branchIdOf(note.noteId, id)),
    attributes: await shownAttributes(session, note),
  };
}
