// What the owner's consent page needs to know about the subtree that a connection is confined to.
import { BackendError, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { isSystemId } from "../api/ids.ts";
import { quoteValue } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import { notebookIdOf, type TriliumCall } from "../backend.ts";
import { pathOf } from "./read_notes.ts";

export interface TitledNote {
  noteId: string;
  title: string;
  path: string;
  /** The text that was asked for is its whole title, or its id. */
  isExact: boolean;
}

const MAX_MATCHES = 20;

export function notebookId({ backend }: TriliumCall): Promise<string> {
  return notebookIdOf(backend);
}

async function ifVisible(call: TriliumCall, noteId: string): Promise<Note | undefined> {
  try {
    return await access.visibleNote(call, noteId);
  } catch (error) {
    if (error instanceof BackendError || !(error instanceof UserError)) throw error;
  }
}

/** The visible notes with `text` in their title, whole titles first. An id or a link names its note too. */
export async function notesTitled(call: TriliumCall, text: string): Promise<TitledNote[]> {
  const fold = (title: string): string => title.normalize().replace(/\s+/g, " ").trim().toLowerCase();
  const id = /(?:^|#root\/(?:\w+\/)*)(\w{12})(?:\?.*)?$/.exec(text)?.[1];
  const byId = id ? await ifVisible(call, id) : undefined;
  const isExact = (note: Note): boolean => note === byId || fold(note.title) === fold(text);
  const search = `# ${fold(text).split(" ").map((word) => `note.title *=* ${quoteValue(word)}`).join(" AND ")}`;
  const notes = byId ? [byId] : await access.findAll(call, search, call.grant.trilium.root);
  const matches: TitledNote[] = [];
  for (const note of notes.sort((a, b) => Number(isExact(b)) - Number(isExact(a)))) {
    if (isSystemId(note.noteId) || !await access.isVisible(call, note)) continue;
    matches.push({ noteId: note.noteId, title: note.title, path: await pathOf(call, note), isExact: isExact(note) });
    if (matches.length === MAX_MATCHES) break;
  }
  return matches;
}

/**
 * A subtree as the call's grant sees it now, or undefined if its top is gone or hidden. `writeRoot` is the part of it
 * that this grant may change, and is absent where the two do not overlap.
 */
export async function subtreeAt(
  call: TriliumCall,
  noteId: string,
): Promise<{ root: string; title: string; writeRoot?: string } | undefined> {
  const top = await ifVisible(call, noteId);
  if (!top) return undefined;
  const subtree = { root: top.noteId, title: top.title };
  if (await access.isWritable(call, top)) return { ...subtree, writeRoot: top.noteId };
  const writeRoot = await ifVisible(call, call.grant.trilium.writeRoot);
  const isInside = writeRoot && await access.isUnder(call, writeRoot, top.noteId);
  return { ...subtree, writeRoot: isInside ? writeRoot.noteId : undefined };
}

/** Of two subtrees, the one that lies within the other, if any. Here `root` is Trilium's own, and not an alias. */
export async function innerSubtree(call: TriliumCall, one: string, other: string): Promise<string | undefined> {
  if (one === other || other === "root") return one;
  if (one === "root") return other;
  for (const [inner, outer] of [[one, other], [other, one]] as const) {
    const note = await call.notes.get(inner);
    if (note && await access.isUnder(call, note, outer)) return inner;
  }
}
