import { ifFound } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { isLink, labelOf, ownedAttributes } from "../api/attributes.ts";
import { quoteValue } from "../api/query/write.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { placesIn } from "../formats/anchors.ts";
import { formatOf } from "../formats/mod.ts";
import { canLink, isMarkdownNote, linksIn, linksInQuery } from "../formats/note_links.ts";
import { findNotes } from "../search/find.ts";
import { contentLinksOf } from "./check_links.ts";
import { readNote } from "./read_content.ts";

// Which notes point at a note.

/** A visible note that points at one of the notes asked about. */
export interface Referrer {
  note: Note;
  /** Its own relations to them, apart from those that Trilium derives from content. */
  relations: Attribute[];
  /** Its content links to, includes or shows one of them. */
  hasLink: boolean;
  /** Its `#searchString`, if that names one of them. */
  query?: Attribute;
}

export interface Backlink extends Pick<Note, "noteId" | "title"> {
  /** The names of its relations to the note. Empty where it only links. */
  relations: string[];
}

export function backlinkOf({ note: { noteId, title }, relations }: Referrer): Backlink {
  return { noteId, title, relations: [...new Set(relations.map(({ name }) => name))] };
}

function referrerOf(note: Note, targetIds: ReadonlySet<string>): Referrer {
  const pointing = ownedAttributes(note).filter(({ type, value }) => type === "relation" && targetIds.has(value));
  const query = labelOf({ attributes: ownedAttributes(note) }, "searchString");
  return {
    note,
    relations: pointing.filter((relation) => !isLink(relation)),
    hasLink: pointing.some(isLink),
    query: query && linksInQuery(query.value).some(({ noteId }) => targetIds.has(noteId)) ? query : undefined,
  };
}

const refers = ({ relations, hasLink, query }: Referrer): boolean => relations.length > 0 || hasLink || !!query;

/** Each is read once, and again when it has changed. */
const MARKDOWN_NOTES_READ = 50;

/** A condition that the latest Markdown notes meet, and few others once `latestMarkdownNotes` has seen them all. */
function isRecentMarkdown({ backend, grant }: TriliumCall): string {
  const since = backend.caches.markdownSince.get(grant.trilium.root);
  const isMarkdown = "note.mime *=* markdown OR note.mime *=* gfm";
  return since ? `((${isMarkdown}) AND note.utcDateModified >= ${quoteValue(since)})` : isMarkdown;
}

/** Trilium keeps no relation for a link in a Markdown note until its editor has saved the note. */
function latestMarkdownNotes({ backend, grant }: TriliumCall, notes: Note[]): Note[] {
  const sorted = notes.filter(isMarkdownNote).sort((a, b) => b.utcDateModified.localeCompare(a.utcDateModified));
  const oldest = sorted.length > MARKDOWN_NOTES_READ && sorted[MARKDOWN_NOTES_READ - 1];
  if (oldest) backend.caches.markdownSince.set(grant.trilium.root, oldest.utcDateModified);
  return sorted.slice(0, MARKDOWN_NOTES_READ);
}

/** Nor does it keep one for a link to an anchor or block. Without the index, finding those would hold Trilium for seconds. */
async function notesNamingPlaces(call: TriliumCall, target: Note): Promise<Note[]> {
  if (!call.backend.indexes.isOn || !formatOf(target).isHtml) return [];
  if (placesIn((await readNote(call, target.noteId)).content.text ?? "").length === 0) return [];
  const search = `note.rawContent *=* ${quoteValue(`${target.noteId}?`)}`;
  // What a search has to say about itself would puzzle the reader of a note.
  const notices = new Set<string>();
  const { hits } = await findNotes({ ...call, notices }, { search, includeArchivedNotes: true, limit: Infinity });
  if (notices.values().some((notice) => notice.includes("being built"))) {
    call.notices.add("backlinks may lack links to this note's anchors and blocks until the search index is built.");
  }
  return await access.notesById(call, hits.map(({ noteId }) => noteId));
}

/** The visible notes that link or relate to a note. Reads little content, so it suits every read. */
export async function backlinksOf(call: TriliumCall, noteId: string): Promise<Backlink[]> {
  const target = await access.visibleNote(call, noteId);
  const id = target.noteId;
  const links = ["internalLink", "includeNoteLink", "imageLink", "relationMapLink"].map((name) =>
    `~${name}.noteId = ${id}`
  );
  // Trilium cannot search for a relation of any name, so the note itself is matched to learn whether there is one.
  const isTarget = `(note.noteId = ${id} AND note.targetRelationCount > 0)`;
  const notes = await access.visibleMatches(call, `# ${[...links, isTarget, isRecentMarkdown(call)].join(" OR ")}`);
  const untracked = [...latestMarkdownNotes(call, notes), ...await notesNamingPlaces(call, target)];
  if (notes.some((note) => note.noteId === id)) {
    notes.push(...await access.visibleMatches(call, "# note.ownedRelationCount > 0"));
  }
  const ids = new Set([id]);
  const found = new Map(notes.map((note) => [note.noteId, referrerOf(note, ids)]));
  await addThoseThatLink(call, found, untracked, ids);
  return [...found.values()].filter(refers).map(backlinkOf);
}

/** Adds to `found` those of `notes` whose content links into `targetIds`, for links that Trilium keeps no relation of. */
async function addThoseThatLink(
  call: TriliumCall,
  found: Map<string, Referrer>,
  notes: Note[],
  targetIds: ReadonlySet<string>,
): Promise<void> {
  await access.inParallel(notes, async (note) => {
    if (targetIds.has(note.noteId) || found.get(note.noteId)?.hasLink) return;
    const hasLink = (await contentLinksOf(call, note)).links.some(({ noteId }) => targetIds.has(noteId));
    if (hasLink) found.set(note.noteId, { ...referrerOf(note, targetIds), hasLink });
  });
}

/** As many as fit one request line. */
const IDS_PER_SEARCH = 350;

/** Every visible note outside `targetIds` that points into it. Trilium reads all its content for this. */
export async function referrersOf(call: TriliumCall, targetIds: ReadonlySet<string>): Promise<Referrer[]> {
  const related = await access.visibleMatches(call, "# note.ownedRelationCountIncludingLinks > 0 OR #searchString");
  const found = new Map(related.map((note) => [note.noteId, referrerOf(note, targetIds)]));
  const ids = [...targetIds];
  // Past a few searches it is cheaper to read every note that has a link.
  const patterns = ids.length > 3 * IDS_PER_SEARCH
    ? ["#root/|data-note-id|api/images/|\\[\\["]
    : [...Map.groupBy(ids, (_, index) => Math.floor(index / IDS_PER_SEARCH)).values()].map((some) => some.join("|"));
  for (const pattern of patterns) {
    const mentioning = (await access.visibleMatches(call, `# note.rawContent %= ${quoteValue(pattern)}`))
      .filter((note) => canLink(note) && !targetIds.has(note.noteId) && !found.get(note.noteId)?.hasLink);
    await access.inParallel(mentioning, async (note) => {
      const bytes = await ifFound(call.etapi.content(note.noteId));
      const hasLink = bytes && linksIn(note, toText(bytes)).some(({ noteId }) => targetIds.has(noteId));
      if (hasLink) found.set(note.noteId, { ...referrerOf(note, targetIds), hasLink });
    });
  }
  // Trilium searches only the words of these, and keeps no relations for their links.
  const drawings = await access.visibleMatches(call, "# note.type = mindMap OR note.type = canvas");
  await addThoseThatLink(call, found, drawings, targetIds);
  return [...found.values()].filter((referrer) => refers(referrer) && !targetIds.has(referrer.note.noteId));
}
