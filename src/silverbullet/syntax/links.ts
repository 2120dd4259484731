import { posix } from "node:path";
import { fenceOn, rangeAt, regionsOf } from "./regions.ts";
import { scriptsOf } from "../access/scripts.ts";

/** A page move. Both names are full paths in the space. */
export interface Move {
  from: string;
  to: string;
  /** The name without its folders, where the server resolves that to `from` and will not resolve it to `to`. */
  shortName?: string;
  /** Another page's name differs from `from` only in how an accent is encoded, so links must match exactly. */
  hasTwin?: boolean;
}

function isSameName(name: string, moving: string | undefined, { hasTwin }: Move): boolean {
  return name === moving || (!hasTwin && name.normalize() === moving?.normalize());
}

const WIKI_LINK = /(?<=\[\[)(?:(?!\[\[|\]\]).){1,2000}(?=\]\])/g;
const MARKDOWN_TARGET = /(?<=\]\()(?:<[^<>\n]+>|(?:[^\s()<]|\([^\s()]*\)){1,2000})(?=\)| +["'])/g;
const LINK = new RegExp(`(${WIKI_LINK.source})|${MARKDOWN_TARGET.source}`, "g");
/** Blocks that SilverBullet 1 evaluated, and that many spaces still hold. */
const QUERY_BLOCK = /^\s*(?:query|template|include)\b/;

function tryDecodeUri(url: string): string {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}

function movedWikiLink(link: string, move: Move): string {
  // In a table the bar before an alias is escaped.
  const [, marks, name, rest] = /^(\^?\/?)(.*?)((?:\.md)?(?:(?:[#@$]|\\?\|).*)?)$/.exec(link)!;
  return isSameName(name!, move.from, move) || isSameName(name!, move.shortName, move) ? marks + move.to + rest : link;
}

/** A Markdown link is relative to its page's folder, so it also changes when that page is the one that moves. */
function movedMarkdownTarget(target: string, page: string, move: Move): string {
  const { from, to } = move;
  const bracketed = target.startsWith("<");
  const [, url, rest] = /^(.*?)((?:\.md)?(?:#.*|@[\dLlCc]+|\$[\w/:-]+)?)$/.exec(
    bracketed ? target.slice(1, -1) : target,
  )!;
  if (url === "" || /^(?:[a-z][\w+.-]*:|\/\/)/i.test(url!)) return target;
  const absolute = url!.startsWith("/");
  const path = posix.join("/", absolute ? "" : posix.dirname(page), tryDecodeUri(url!));
  const [folder, newFolder] = [page, page === from ? to : page].map((name) => posix.dirname(`/${name}`));
  const newPath = isSameName(path, `/${from}`, move) ? `/${to}` : path;
  if (newPath === path && (absolute || folder === newFolder)) return target;
  // A page can have the name of a folder, so the file name is kept out of the comparison.
  const relative = posix.join(posix.relative(newFolder!, posix.dirname(newPath)), posix.basename(newPath));
  const written = (absolute || relative.includes(":") ? newPath : relative)
    .replace(bracketed ? /%/g : /[%()\s]/g, (char) => char === "(" ? "%28" : char === ")" ? "%29" : encodeURI(char));
  return bracketed ? `<${written}${rest}>` : written + rest;
}

/** Updates the links in the text of `page` after a move, and changes nothing else. Skips code and scripts. */
export function rewriteLinks(text: string, page: string, move: Move): string {
  let isCode: ((offset: number) => boolean) | undefined;
  return text.replace(LINK, (link: string, wiki: string | undefined, offset: number) => {
    const moved = wiki ? movedWikiLink(link, move) : movedMarkdownTarget(link, page, move);
    if (moved === link) return link;
    isCode ??= codeDetector(text);
    return isCode(offset) ? link : moved;
  });
}

/** Whether a script or query in `text` links to the moving page, or holds its name in quotes. No move changes those. */
export function isNamedInScript(text: string, page: string, move: Move): boolean {
  if (!/\$\{|```|~~~|#lua/.test(text)) return false;
  const queries = regionsOf(text).filter(({ kind, start }) =>
    kind === "fence" && QUERY_BLOCK.test(fenceOn(text.slice(text.lastIndexOf("\n", start - 1) + 1, start))?.info ?? "")
  );
  const quoted = new RegExp(`["']\\^?${RegExp.escape(move.from.normalize())}(?:\\.md)?["'#@$]`);
  return [...scriptsOf(text), ...queries].some(({ start, end }) => {
    const source = text.slice(start, end);
    return quoted.test(source.normalize()) ||
      source.matchAll(LINK).some(([link, wiki]) =>
        link !== (wiki ? movedWikiLink(link, move) : movedMarkdownTarget(link, page, move))
      );
  });
}

function codeDetector(text: string): (offset: number) => boolean {
  const code = regionsOf(text).filter(({ kind }) => kind !== "raw");
  const scripts = new Uint8Array(text.length);
  for (const { start, end } of scriptsOf(text)) scripts.fill(1, start, end);
  return (offset) => scripts[offset] === 1 || rangeAt(code, offset) !== undefined;
}
