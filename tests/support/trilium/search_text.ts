// Matching plain words: against content, and against the titles and attributes on the way up to the root.
import { decodeHTML } from "entities";
import type { Note } from "./model.ts";
import { fold, hasWord } from "./search_values.ts";
import type { Store } from "./store.ts";

const SEARCHED_TYPES = ["text", "code", "mermaid", "canvas", "mindMap", "spreadsheet"];
const MAX_SEARCHED_BYTES = 2 * 1024 * 1024;
const MAX_TYPOS = 2;

const textCache = new WeakMap<Uint8Array, string>();

/** The content as search sees it: folded, without tags, and before 0.107 with entities other than &nbsp; still encoded. */
export function searchableText(store: Store, note: Note, raw = false): string | undefined {
  const { content, type } = note;
  if (!SEARCHED_TYPES.includes(type) || store.isLocked(note) || content.length >= MAX_SEARCHED_BYTES) return undefined;
  if (raw || type !== "text") return fold(content.toString()).trim() || undefined;
  let text = textCache.get(content);
  if (text === undefined) {
    text = fold(content.toString())
      .replace(/<\/?(b|strong|em|i|span|big|small|font|sub|sup)(\s[^>]*)?>|<\/a>/g, "")
      .replace(/<(?!a\s)[^>]*>|&nbsp;/g, " ")
      .trim();
    if (store.since("0.107.0")) text = decodeHTML(text);
    textCache.set(content, text);
  }
  return text || undefined;
}

function attributeText(attributes: Note["attributes"]): string {
  return attributes.map(({ type, name, value }) => `${type === "label" ? "#" : "~"}${name}${value && `=${value}`}`)
    .join(" ");
}

function summary(store: Store, note: Note): string {
  const prefixes = note.parents.map(({ prefix }) => prefix ?? "").join(" ");
  const attributes = attributeText(store.attributesOf(note));
  return fold(`${note.noteId} ${note.type} ${note.mime} ${prefixes} ${store.titleOf(note)} ${attributes}`);
}

function isWithin(typos: number, a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > typos) return false;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  if (same === a.length || same === b.length) return true;
  const [restA, restB] = [a.slice(same + 1), b.slice(same + 1)];
  return typos > 0 &&
    (isWithin(typos - 1, restA, restB) || isWithin(typos - 1, a.slice(same), restB) ||
      isWithin(typos - 1, restA, b.slice(same)));
}

export interface WordOptions {
  fuzzy: boolean;
  skipContent: boolean;
  wholeWords: boolean;
}

export function wordMatcher(store: Store, typed: string[], options: WordOptions): (note: Note) => boolean {
  const words = typed.map(fold);
  const resembles = (text: string, word: string) =>
    text.includes(word) ||
    (options.fuzzy && word.length >= 4 && text.split(/\s+/).some((other) => isWithin(MAX_TYPOS, word, other)));

  /** The note itself must supply one word; its ancestors may supply the others. */
  function matchesUpwards(note: Note, wanted: string[], isFirst: boolean): boolean {
    if (wanted.length === 0) return true;
    if (note.noteId === "root") return false;
    const exact = fold(`${note.type} ${note.mime} ${note.attributes.map((a) => `${a.name}\n${a.value}`).join("\n")}`);
    const name = store.isLocked(note) ? "[protected]" : note.title;
    return note.parents.some(({ prefix, parentNoteId }) => {
      const title = fold(prefix ? `${prefix} - ${name}` : name);
      const rest = wanted.filter((word) => !exact.includes(word) && !resembles(title, word));
      return !(isFirst && rest.length === wanted.length) && matchesUpwards(store.note(parentNoteId), rest, false);
    });
  }

  function matchesContent(note: Note): boolean {
    const text = searchableText(store, note);
    if (text === undefined) return false;
    const missing = words.filter((word) => !text.includes(word));
    if (missing.length === 0 || words.length === 1) return missing.length === 0;
    const rest = summary(store, note);
    return missing.every((word) => rest.includes(word));
  }

  const phrase = words.join(" ");
  if (options.wholeWords && !options.skipContent) {
    return (note) => {
      const text = searchableText(store, note);
      const values = store.attributesOf(note).map(({ value }) => value);
      return [store.titleOf(note), ...values, ...text ? [text, summary(store, note)] : []]
        .some((part) => hasWord(part, phrase));
    };
  }
  return (note) =>
    note.noteId.toLowerCase() === phrase || matchesUpwards(note, words, true) ||
    (!options.skipContent && matchesContent(note));
}
