import { ifFound } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { EMPTY_BLOB_ID, hashOf } from "../api/content.ts";
import { parseQuery } from "../api/query/parse.ts";
import { quoteValue } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf, TASK_MARK } from "../formats/mod.ts";
import { matchingNotes } from "./find.ts";
import type { NoteText } from "./index/note_text.ts";
import { scanIndex } from "./index/scan.ts";

export interface Selection {
  /** In the syntax of search_notes. */
  search?: string;
  ancestorNoteId?: string;
}

/** What the caller will look for, so that notes which cannot hold it need not be read. */
type Clue = { tasks: true } | { literal: string };
type Wanted = Clue | "anything";

export interface ScannedNote extends Pick<Note, "noteId" | "title" | "type" | "mime"> {
  text: string;
  hash: string;
}

/** Trilium reads the content of all its notes for any search of content, so up to here reading ours is cheaper. */
const FEW_NOTES = 100;

/** Ids and titles of all the visible notes that a search selects. Near-misses and partial matches are never among them. */
export async function selectNotes(call: TriliumCall, selection: Selection): Promise<Pick<Note, "noteId" | "title">[]> {
  const notes = await matchingNotes(call, parseQuery(selection.search ?? "*"), selection);
  return notes.map(({ noteId, title }) => ({ noteId, title }));
}

type Visit = (note: ScannedNote) => Promise<void>;

/** Shows `visit` each selected note that may hold what is wanted, in no particular order. */
export async function scanNotes(call: TriliumCall, selection: Selection, wanted: Wanted, visit: Visit): Promise<void> {
  const needs = wanted !== "anything" && "tasks" in wanted ? "tasks" : "isScanned";
  const all = () => matchingNotes(call, parseQuery(selection.search ?? "*"), selection);
  const selected = (await fromIndex(call, selection, wanted) ?? await all())
    .filter((note) => formatOf(note)[needs]);
  const notes = wanted === "anything"
    ? selected
    : await narrow(call, selected, wanted, selection.ancestorNoteId ?? "root");
  let done = 0;
  await access.inParallel(notes, async ({ noteId, title, type, mime }) => {
    const bytes = await ifFound(call.etapi.content(noteId));
    if (bytes) await visit({ noteId, title, type, mime, text: toText(bytes), hash: hashOf(bytes) });
    if (++done % 100 === 0) call.progress(done, notes.length);
  });
}

function testFor(wanted: Clue): (indexed: NoteText) => boolean {
  if ("tasks" in wanted) return ({ hasTasks }) => hasTasks;
  // Spaces and punctuation have many spellings in HTML, and a footnote's mark may stand between them.
  const words = wanted.literal.match(/[\p{L}\p{N}]+/gu) ?? [];
  return ({ text }) => words.every((word) => text.includes(word));
}

/** Saves listing every note of a large collection in one answer. */
async function fromIndex(call: TriliumCall, selection: Selection, wanted: Wanted): Promise<Note[] | undefined> {
  const feed = await call.backend.indexes.existing(call);
  if (!feed || selection.search !== undefined || wanted === "anything") return undefined;
  // A list may be as fresh as a search, but a replacement must overlook no note.
  const maxAgeMs = "tasks" in wanted ? undefined : 0;
  const notes = await scanIndex(call, feed, { ancestorNoteId: selection.ancestorNoteId, maxAgeMs }, testFor(wanted));
  return notes && await access.visibleAmong(call, notes);
}

/** Leaves out only the notes that the index, or else Trilium, shows not to hold what is wanted. */
async function narrow(call: TriliumCall, notes: Note[], wanted: Clue, ancestorNoteId: string): Promise<Note[]> {
  const mirror = (await call.backend.indexes.existing(call))?.mirror;
  const mayHold = testFor(wanted);
  const unknown = new Set<Note>();
  const candidates = notes.filter((note) => {
    if (note.blobId === EMPTY_BLOB_ID) return false;
    const kept = mirror?.textOf(note);
    if (!kept) return unknown.add(note);
    return mayHold(kept);
  });
  const pattern = "tasks" in wanted ? TASK_MARK : storedPattern(wanted.literal);
  if (unknown.size <= FEW_NOTES || pattern === undefined) return candidates;

  // Asked the other way round, Trilium would leave out the notes that it does not read: those of 2 MB and more.
  const lacksIt = quoteValue(`(?<![^])(?![^]*?(?:${pattern}))`);
  const search = `# not(note.rawContent %= ${lacksIt})`;
  const possible = await access.findAll(call, search, access.resolveId(call, ancestorNoteId));
  const ids = new Set(possible.map((note) => note.noteId));
  return candidates.filter((note) => !unknown.has(note) || ids.has(note.noteId));
}

/** Matches any stored HTML that could show `literal`: its longest word with tags anywhere in it, or a letter's entity. */
function storedPattern(literal: string): string | undefined {
  const [word] = (literal.toLowerCase().match(/[a-z0-9]{2,}/g) ?? []).sort((a, b) => b.length - a.length);
  return word && `${[...word.slice(0, 8)].join("(?:<[^<>]*>)*")}|&#`;
}
