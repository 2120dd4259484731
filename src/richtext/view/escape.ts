// Escapes text only where it would otherwise read as Markdown. Needless backslashes cost tokens and make finds fail.
import { decodeHTMLStrict } from "entities";
import { firstIndex } from "../../lib/binary_search.ts";
import { BLOCK_TAGS, INLINE_TAGS, isWordCharacter, VERBATIM_TAGS, VOID_TAGS, WINDOWS_PATH } from "../syntax.ts";

/** Facts about the whole paragraph that decide whether a character needs escaping. */
export interface Surroundings {
  /** Those of `*`, `_`, `=`, a backtick and `$` that have a possible partner. */
  paired: string;
  /** The names of the elements that are shown as HTML. */
  tags: ReadonlySet<string>;
}

const SPECIAL = /\\|\*+|_+|`+|~+|\$+|={2,}|[[\]<&]/g;
const PUNCTUATION = /[!-/:-@[-`{-~]/;
const isLetter = (char = "") => /[\p{L}\p{N}]/u.test(char);

export const hasSpecials = (text: string): boolean => /[\\*_`~$[\]<&]|==/.test(text);

const pathsIn = (text: string) => text.includes("\\") ? [...text.matchAll(WINDOWS_PATH)] : [];

/** `before` and `after` are a space, or "" next to markup. */
export function escapeText(text: string, before: string, after: string, inLink: boolean, around: Surroundings): string {
  const escape = (decide: (offset: number) => boolean | undefined) =>
    escapeSigns(text, before, after, inLink, around, decide);
  const paths = pathsIn(text);
  const inPath = (at: number) => {
    const path = paths[firstIndex(paths.length, (i) => paths[i]!.index + paths[i]![0].length > at)];
    return path !== undefined && path.index + path[0].indexOf("\\") <= at;
  };
  // The parser takes a path as it is typed, so paths are left unescaped where it would find just these.
  const typed = escape((at) => inPath(at) ? false : undefined);
  const touchesMarkup = inPath(text.length - 1) && (after === "" ? /[\\_~$*]$/ : /\\$/).test(text);
  if (!touchesMarkup && pathsIn(typed).join("\n") === paths.join("\n")) return typed;
  // The escape in `C:\_` would itself make a path, unless the colon is escaped too.
  const escaped = escape((at) => text[at] === "\\" || undefined);
  const broken = escaped.replace(WINDOWS_PATH, (path) => path.replace(/^([^\\.]*)(\.{1,2}\\|[:%]\\)/, "$1\\$2"));
  // An entity, unlike a backslash, cannot become part of another path.
  return pathsIn(broken).length === 0
    ? broken
    : escaped.replace(/\\([\\_$*])/g, (_, sign) => `&#${sign.charCodeAt(0)};`);
}

/** `decide` says whether the sign at an offset is escaped, or returns undefined to leave that to the usual rules. */
function escapeSigns(
  text: string,
  before: string,
  after: string,
  inLink: boolean,
  around: Surroundings,
  decide: (offset: number) => boolean | undefined,
): string {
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
        case "=":
          return paired && !spaced && !(isWordCharacter(previous) && isWordCharacter(next));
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
    return decide(index) ?? needed() ? found.replace(/./g, "\\$&") : found;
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
    /^(?:#{1,6}(?: |$)|>|[-+*](?: |$)|~~~|```+[^`]*$|\[(?:[ xX/?-]?|=[\w-]+)\](?: |$)|\[![\w-]+\](?!\()|\[[^[\]]*(?<!\\)\]:|!\[\[[\w:]+\]\](?!\())/i;
  return rule || block.test(line) ? `\\${line}` : line;
}

/** For an attribute's value between the brackets of an image or a link preview. */
export const escapeLabel = (text: string): string =>
  text.replace(/[\\[\]`*_<$~]|=(?==)|&(?=#?\w+;)/g, "\\$&").replaceAll("\n", "&#10;");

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
