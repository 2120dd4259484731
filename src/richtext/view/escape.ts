// Escapes text only where it would otherwise read as Markdown. Needless backslashes cost tokens and make finds fail.
import { decodeHTMLStrict } from "entities";
import { BLOCK_TAGS, INLINE_TAGS, isWordCharacter, VERBATIM_TAGS, VOID_TAGS } from "../syntax.ts";

/** Facts about the whole paragraph that decide whether a character needs escaping. */
export interface Surroundings {
  /** Those of `*`, `_`, a backtick and `$` that have a possible partner. */
  paired: string;
  /** The names of the elements that are shown as HTML. */
  tags: ReadonlySet<string>;
}

const SPECIAL = /\\|\*+|_+|`+|~+|\$+|[[\]<&]/g;
const PUNCTUATION = /[!-/:-@[-`{-~]/;
const isLetter = (char = "") => /[\p{L}\p{N}]/u.test(char);

export const hasSpecials = (text: string): boolean => /[\\*_`~$[\]<&]/.test(text);

/** `before` and `after` are a space, or "" next to markup. */
export function escapeText(text: string, before: string, after: string, inLink: boolean, around: Surroundings): string {
  return text.replace(SPECIAL, (found, index: number) => {
    const previous = text[index - 1] ?? before;
    const next = text[index + found.length] ?? after;
    const rest = text.slice(index, index + 260);
    const paired = around.paired.includes(found[0]!);
    const spaced = previous === " " && next === " ";
    const needed = () => {
      switch (found[0]) {
        case "\\":
          return next === "" || next === " " || PUNCTUATION.test(next);
        case "*":
          return paired && !spaced;
        case "_":
          return paired && !spaced && !(isLetter(previous) && isLetter(next));
        case "`":
          return paired;
        case "~":
          return (found.length > 1 && !spaced) || previous === "" || next === "";
        case "$":
          return found.length > 1 || previous === "" || next === "" ||
            (paired && next !== " " && !isWordCharacter(previous));
        case "[":
          return inLink || /^\[\^\d+\]/.test(rest);
        case "]":
          return inLink || next === "(";
        case "&":
          return startsWithEntity(rest);
        default:
          return opensMarkup(rest, around.tags);
      }
    };
    return needed() ? found.replace(/./g, "\\$&") : found;
  });
}

function startsWithEntity(text: string): boolean {
  const entity = /^&#?\w+;/.exec(text)?.[0] ?? "";
  return decodeHTMLStrict(entity) !== entity;
}

function opensMarkup(text: string, shownTags: ReadonlySet<string>): boolean {
  // An end tag, a comment, or an address in angle brackets.
  if (/^<(?:\/[a-z]|!--|[a-z][\w+.-]+:|[^\s<>@]+@)/i.test(text)) return true;
  const [, name, rest] = /^<([a-z][\w:.-]*)([^>]*)/i.exec(text) ?? [];
  if (!name) return false;
  const tag = name.toLowerCase();
  return /[=/]/.test(rest!) ||
    [shownTags, BLOCK_TAGS, VOID_TAGS, VERBATIM_TAGS, INLINE_TAGS].some((tags) => tags.has(tag));
}

/** For text at the start of a line, where it could begin a block. */
export function escapeLineStart(line: string): string {
  if (!/^[#>\-+*_~`=|:\d[!]/.test(line)) return line;
  if (/^\d{1,9}[.)](?: |$)/.test(line)) return line.replace(/[.)]/, "\\$&");
  const rule = /^(?:[-=|:][-=|: ]*|\*[* ]*|_[_ ]*)$/.test(line);
  const block =
    /^(?:#{1,6}(?: |$)|>|[-+*](?: |$)|~~~|```+[^`]*$|\[[ xX]?\](?: |$)|\[![a-z]+\](?!\()|\[[^[\]]*(?<!\\)\]:|!\[\[[\w]+\]\](?!\())/i;
  return rule || block.test(line) ? `\\${line}` : line;
}

/** The part of a link or image between the parentheses. */
export function destination(url: string, title: string | undefined): string {
  const escape = (text: string, special: RegExp) =>
    text.replace(/\\|&(?=#?\w+;)/g, "\\$&").replace(special, "\\$&").replace(
      /\p{Cc}/gu,
      (c) => `&#${c.charCodeAt(0)};`,
    );
  const needsBrackets = /[\s<>]/.test(url) || /[()]/.test(url.replace(/\([^()]*\)/g, ""));
  const address = escape(url, /[<>]/g);
  return (needsBrackets ? `<${address}>` : address) + (title ? ` "${escape(title, /"/g)}"` : "");
}
