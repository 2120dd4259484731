// Wiki links, as Obsidian writes them: `[[Title]]`, `[[Title#Heading|words]]` and `![[Title]]`.
import { escapeLabel } from "../view/escape.ts";
import { codeTest } from "./code_ranges.ts";

// In a table, the bar is escaped. `a[[1]]` and `[[ -f x ]]` are code, and `[[1]](…)` is an ordinary link.
const WIKI_LINK =
  /(?<![\w\\\])]|\\!)(!?)\[\[(?!\s|attachment:)([^[\]|\n]{0,300}[^[\]|\s\\])(?: *\\?\| *([^[\]\n]{1,300}))?\]\](?![([])(\{[a-z]+\})?/g;

export interface WikiLink {
  /** All of it, as it was typed. */
  typed: string;
  /** What stands before the bar. */
  target: string;
  isEmbed: boolean;
}

export type LinkedNote = { noteId: string; title: string };

function matchesIn(markdown: string): RegExpExecArray[] {
  const isCode = codeTest(markdown);
  return [...markdown.matchAll(WIKI_LINK).filter(({ index }) => !isCode(index))];
}

const linkOf = ([typed, bang, target]: RegExpExecArray): WikiLink => ({
  typed,
  target: target!,
  isEmbed: bang === "!",
});

/** `markdown` has LF line endings. */
export const wikiLinksIn = (markdown: string): WikiLink[] => matchesIn(markdown).map(linkOf);

/** Makes each wiki link a link to the note that `resolve` gives, or `text`. It stays as typed for undefined. */
export function replaceWikiLinks(
  markdown: string,
  resolve: (link: WikiLink) => LinkedNote | "text" | undefined,
): string {
  let [result, done] = ["", 0];
  for (const match of matchesIn(markdown)) {
    const { 0: typed, 1: bang, 3: words, 4: size = "", index } = match;
    const note = resolve(linkOf(match));
    if (!note) continue;
    result += markdown.slice(done, index);
    done = index + typed.length;
    const prefix = /(?:^|\n)([ >]*(?:(?:[-+*]|\d+[.)]) +)?)$/.exec(markdown.slice(Math.max(0, index - 80), index))?.[1];
    if (note === "text") result += bang ? `\\${typed}` : typed;
    else if (bang && prefix !== undefined && /^ *(?:\n|$)/.test(markdown.slice(done, done + 80))) {
      // An include is a paragraph of its own.
      const gap = /^[ >]*$/.test(prefix) ? `${prefix.trimEnd()}\n` : undefined;
      const include = `![[${note.noteId}]]${size}`;
      result = gap === undefined
        ? result + include
        : `${result.slice(0, result.length - prefix.length)}${gap}${prefix}${include}\n${prefix.trimEnd()}`;
    } else result += `[${escapeLabel(words?.trim() ?? note.title).replaceAll("|", "\\|")}](#root/${note.noteId})`;
  }
  return result + markdown.slice(done);
}

/** Whether every match of `find` in a view lies in code, where a replacement is not Markdown. */
export function isOnlyInCode(view: string, find: string): boolean {
  const isCode = codeTest(view);
  const [first, last] = [view.indexOf(find), view.lastIndexOf(find)];
  return first >= 0 && isCode(first) && isCode(last) && !/^`|```/.test(find);
}
