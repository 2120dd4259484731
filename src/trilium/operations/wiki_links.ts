import { quote } from "../../lib/errors.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import type { WikiLink } from "../../richtext/mod.ts";
import { cleanText } from "../../richtext/source.ts";
import * as access from "../access/mod.ts";
import { isSystemId } from "../api/ids.ts";
import { quoteValue } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

const MAX_TITLES = 600;
const TITLES_PER_SEARCH = 15;

/** An id as Trilium makes them. An include of one that cannot be read is refused later, and is not taken for a title. */
const GENERATED_ID = /^(?=.+[A-Z\d])[A-Za-z\d]{12}$/;

const fold = (title: string) => title.normalize("NFC").replace(/\s+/g, " ").trim().toLowerCase();

/** The titles that a target may mean, best first: as typed, then without its heading, its folders and `.md`. */
function titlesOf(target: string): string[] {
  const page = target.replace(/#.*/, "");
  return [...new Set([target, page, page.replace(/^.*\/|\.md$/gi, "")].map(fold))].filter(Boolean);
}

/** Trilium folds accents in its own way and drops some signs from a query, so those match anything here. */
function patternOf(title: string): string {
  return title.slice(0, 40).replace(/[^a-z\d\u4e00-\u9fff\u0430-\u0438\u043a-\u044f]+/g, ".*");
}

async function visibleOf(call: TriliumCall, notes: Note[]): Promise<Note[]> {
  const visible: Note[] = [];
  for (const note of notes) if (!isSystemId(note.noteId) && await access.isVisible(call, note)) visible.push(note);
  return visible;
}

/** The visible notes that have one of these titles, by folded title. */
async function notesTitled(call: TriliumCall, titles: string[]): Promise<Map<string, Note[]>> {
  const wanted = new Set(titles.slice(0, MAX_TITLES));
  const batches = Map.groupBy(wanted, (_, index) => Math.floor(index / TITLES_PER_SEARCH));
  const found = await access.inParallel([...batches.values()], (batch) => {
    const pattern = quoteValue(`^ *(${batch.map(patternOf).join("|")})`);
    return access.findAll(call, `# note.title %= ${pattern}`, call.grant.trilium.root);
  });
  const notes = new Map(found.flat().filter(({ title }) => wanted.has(fold(title))).map((note) => [note.noteId, note]));
  return Map.groupBy(await visibleOf(call, [...notes.values()]), ({ title }) => fold(title));
}

/**
 * Turns each `[[Title]]` or `[[noteId]]` of some Markdown into a link where one visible note is meant, and else leaves it
 * as text, with a notice. Those that `view()`, the note being changed, has already are left alone.
 */
export async function withWikiLinks(
  call: TriliumCall,
  markdown: string,
  view = () => Promise.resolve(""),
): Promise<string> {
  if (!markdown.includes("[[")) return markdown;
  const { replaceWikiLinks, wikiLinksIn } = await loadRichtext();
  const text = cleanText(markdown);
  const nameOf = ({ isEmbed, target }: WikiLink) => `${isEmbed} ${target}`;
  const known = new Set(wikiLinksIn(await view()).map(nameOf));
  const targets = [
    ...new Set(wikiLinksIn(text).filter((link) => !known.has(nameOf(link))).map(({ target }) => target)),
  ];
  if (targets.length === 0) return markdown;
  const ids = targets.filter((target) => /^\w{4,128}$/.test(target)).slice(0, MAX_TITLES);
  const byId = new Map((await visibleOf(call, await access.notesById(call, ids))).map((note) => [note.noteId, note]));
  const byTitle = await notesTitled(call, targets.filter((target) => !byId.has(target)).flatMap(titlesOf));

  const unresolved = new Set<string>();
  const resolved = replaceWikiLinks(text, (link) => {
    const { typed, target, isEmbed } = link;
    if (known.has(nameOf(link))) return undefined;
    const notes = titlesOf(target).map((title) => byTitle.get(title)).find(Boolean) ?? [];
    const sameCase = notes.filter(({ title }) => title === target);
    const note = byId.get(target) ?? [notes, sameCase].find(({ length }) => length === 1)?.[0];
    if (note || (isEmbed && notes.length === 0 && GENERATED_ID.test(target))) return note;
    unresolved.add(`${quote(typed)} (${notes.length === 0 ? "no note has" : `${notes.length} notes have`} that title)`);
    return "text";
  });
  if (unresolved.size > 0) {
    const more = unresolved.size > 5 ? ` and ${unresolved.size - 5} more` : "";
    call.notices.add(
      `Left as text: ${[...unresolved].slice(0, 5).join(", ")}${more}. Link with [words](#root/noteId).`,
    );
  }
  return resolved;
}
