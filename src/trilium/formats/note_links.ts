import type { NoteKind } from "../api/types.ts";
import { formatOf } from "./mod.ts";

// The places in stored content that name another note. Trilium keeps a relation for only some of them: not for a link to
// a block, nor for anything in a Markdown note that its editor has not saved yet.

export type LinkKind = "link" | "include" | "image";
export type NoteLink = { noteId: string; kind: LinkKind };

/** Returns the id to write in place of the link's, or undefined to leave it. */
type Visit = (link: NoteLink) => string | undefined;

const TAG = /<[a-z][^<>]*>/gi;
const IN_TAG =
  /(?<=\shref\s*=\s*["'](?:[^"'#\s]{0,200}))#root(?:\/\w+)*\/(\w+)|\sdata-note-id\s*=\s*["'](\w+)|api\/images\/(\w+)/g;
const MARKDOWN_CODE = /^ {0,3}(`{3,}|~{3,})[^]*?(?:^ {0,3}\1|(?![^]))|`[^`\n]+`/.source;
const IN_MARKDOWN = new RegExp(
  String.raw`${MARKDOWN_CODE}|#root(?:/\w+)*/(\w+)|\[\[(\w{4,128})(?=\]\]|\?\w+=)|data-note-id="(\w+)|api/images/(\w+)`,
  "gm",
);
/** A canvas leaves out the `#`. */
const IN_JSON = /(?:#|(?<="link"\s?:\s?"))root(?:\/\w+)*\/(\w+)/g;
const IN_RELATION_MAP = /"noteId"\s*:\s*"(\w+)/g;
const IN_SEARCH = /\bnoteId\s*(?:!?=)\s*["'`]?(\w+)/gi;

/** Each group of `pattern` that has a kind in `kinds` is an id at the end of the match. */
function visitMatches(text: string, pattern: RegExp, kinds: (LinkKind | undefined)[], visit: Visit): string {
  return text.replace(pattern, (match, ...groups) => {
    const index = kinds.findIndex((kind, at) => kind && groups[at] !== undefined);
    const next = index < 0 ? undefined : visit({ noteId: groups[index], kind: kinds[index]! });
    if (next === undefined) return match;
    // The rest of a path leads to the earlier note.
    return (/^#?root\//.exec(match)?.[0] ?? match.slice(0, -groups[index].length)) + next;
  });
}

export function isMarkdownNote({ type, mime }: NoteKind): boolean {
  return type === "code" && /markdown|gfm/.test(mime);
}

export function canLink(note: NoteKind): boolean {
  return formatOf(note).isHtml || isMarkdownNote(note) || ["relationMap", "mindMap", "canvas"].includes(note.type);
}

function visitLinks(note: NoteKind, content: string, visit: Visit): string {
  if (!canLink(note)) return content;
  if (formatOf(note).isHtml) {
    if (!/#root|data-note-id|api\/images/.test(content)) return content;
    return content.replace(TAG, (tag) => visitMatches(tag, IN_TAG, ["link", "include", "image"], visit));
  }
  if (isMarkdownNote(note)) {
    return visitMatches(content, IN_MARKDOWN, [undefined, "link", "link", "include", "image"], visit);
  }
  return visitMatches(content, note.type === "relationMap" ? IN_RELATION_MAP : IN_JSON, ["link"], visit);
}

function collect(walk: (visit: Visit) => unknown): NoteLink[] {
  const links = new Map<string, NoteLink>();
  walk((link) => void links.set(`${link.kind} ${link.noteId}`, link));
  return [...links.values()];
}

export function linksIn(note: NoteKind, content: string): NoteLink[] {
  return collect((visit) => visitLinks(note, content, visit));
}

/** The notes that a saved search's query names by id. */
export function linksInQuery(query: string): NoteLink[] {
  return collect((visit) => visitMatches(query, IN_SEARCH, ["link"], visit));
}

export type Repointing = { from: ReadonlySet<string>; to: string };

const pointing = ({ from, to }: Repointing): Visit => ({ noteId }) => from.has(noteId) ? to : undefined;

export function repointQuery(query: string, repointing: Repointing): string {
  return visitMatches(query, IN_SEARCH, ["link"], pointing(repointing));
}

export function repointLinks(note: NoteKind, content: string, repointing: Repointing): string {
  const repointed = visitLinks(note, content, pointing(repointing));
  if (note.type !== "relationMap" || repointed === content) return repointed;
  // A note has one box on a map.
  const map = JSON.parse(repointed) as { notes: { noteId: string }[] };
  const first = map.notes.find(({ noteId }) => noteId === repointing.to);
  return JSON.stringify({ ...map, notes: map.notes.filter((box) => box.noteId !== repointing.to || box === first) });
}
