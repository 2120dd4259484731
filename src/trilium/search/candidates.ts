import { ifFound, UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { EMPTY_BLOB_ID, hashOf } from "../api/content.ts";
import { parseQuery } from "../api/query/parse.ts";
import { quoteValue } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf, TASK_MARK } from "../formats/mod.ts";
import { matchingNotes, warningAboutNegation } from "./find.ts";
import { readAll } from "./index/ask.ts";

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

/** Up to here, reading each selected note is cheaper than narrowing them down. */
const FEW_NOTES = 100;

function notesOf(call: TriliumCall, selection: Selection): Promise<Note[]> {
  const query = parseQuery(selection.search ?? "*");
  const warning = warningAboutNegation(query);
  if (warning) throw new UserError(warning);
  return matchingNotes(call, query, selection);
}

/** Ids and titles of all the visible notes that a search selects. Near-misses and partial matches are never among them. */
export async function selectNotes(call: TriliumCall, selection: Selection): Promise<Pick<Note, "noteId" | "title">[]> {
  const notes = await notesOf(call, selection);
  return notes.map(({ noteId, title }) => ({ noteId, title }));
}

type Visit = (note: ScannedNote) => Promise<void>;

/** Shows `visit` each selected note that may hold what is wanted, in no particular order. */
export async function scanNotes(call: TriliumCall, selection: Selection, wanted: Wanted, visit: Visit): Promise<void> {
  const needs = wanted !== "anything" && "tasks" in wanted ? "tasks" : "isScanned";
  const selected = (await notesOf(call, selection)).filter((note) => formatOf(note)[needs]);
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

/** Leaves out only the notes that the index, or else Trilium, shows not to hold what is wanted. */
async function narrow(call: TriliumCall, selected: Note[], wanted: Clue, ancestorNoteId: string): Promise<Note[]> {
  const notes = selected.filter((note) => note.blobId !== EMPTY_BLOB_ID);
  if (notes.length <= FEW_NOTES) return notes;
  return await (call.backend.indexes.isOn ? narrowByIndex : narrowByTrilium)(call, notes, wanted, ancestorNoteId);
}

function narrowByIndex(call: TriliumCall, notes: Note[], wanted: Clue, ancestorNoteId: string): Promise<Note[]> {
  // Spaces and punctuation have many spellings in HTML, and a footnote's mark may stand between them.
  const words = "literal" in wanted ? wanted.literal.match(/[\p{L}\p{N}]+/gu) ?? [] : undefined;
  return call.backend.indexes.use(call, ancestorNoteId, async (index) => {
    const { mirror } = index.feed;
    index.update.add(notes);
    await index.update.commit();
    await readAll(call, index);
    return notes.filter((note) => {
      const id = mirror.contents.documentFor(note);
      const hasTasks = id === undefined ? undefined : mirror.contents.hasTasks(id);
      if (hasTasks === undefined || !words) return hasTasks ?? true;
      const text = mirror.file.textOf(id!);
      return words.every((word) => text.includes(word));
    });
  });
}

async function narrowByTrilium(
  call: TriliumCall,
  notes: Note[],
  wanted: Clue,
  ancestorNoteId: string,
): Promise<Note[]> {
  const pattern = "tasks" in wanted ? TASK_MARK : storedPattern(wanted.literal);
  if (pattern === undefined) return notes;
  // Asked the other way round, Trilium would leave out the notes that it does not read: those of 2 MB and more.
  const lacksIt = quoteValue(`(?<![^])(?![^]*?(?:${pattern}))`);
  const search = `# not(note.rawContent %= ${lacksIt})`;
  const possible = await access.findAll(call, search, access.resolveId(call, ancestorNoteId));
  const ids = new Set(possible.map((note) => note.noteId));
  return notes.filter((note) => ids.has(note.noteId));
}

/** Matches any stored HTML that could show `literal`: its longest word with tags anywhere in it, or a letter's entity. */
function storedPattern(literal: string): string | undefined {
  const [word] = (literal.toLowerCase().match(/[a-z0-9]{2,}/g) ?? []).sort((a, b) => b.length - a.length);
  return word && `${[...word.slice(0, 8)].join("(?:<[^<>]*>)*")}|&#`;
}
