// Inline rules for what people type beyond CommonMark: highlights, bare addresses, paths and file names.
import type { StateInline } from "markdown-it";
import { BARE_ADDRESS, isWordCharacter, WINDOWS_PATH } from "../syntax.ts";
import type { Env } from "./parser.ts";

/** Finding the end of a highlight parses its text, so each of many unclosed `==` is followed only this far. */
const MAX_HIGHLIGHT_TOKENS = 200;

/** `==text==`. In `a==b` and `a == b` the signs are text. */
export function highlight(state: StateInline, silent: boolean): boolean {
  const { src, pos: start, posMax } = state;
  const isPair = (at: number) => src.startsWith("==", at) && src[at + 2] !== "=" && src[at - 1] !== "=";
  if (silent || !isPair(start) || isWordCharacter(src[start - 1]) || /\s/.test(src[start + 2] ?? " ")) return false;
  const closes = (at: number) => isPair(at) && /\S/.test(src[at - 1]!) && !isWordCharacter(src[at + 2]);
  state.pos += 2;
  for (let count = 0; state.pos < posMax && count < MAX_HIGHLIGHT_TOKENS && !closes(state.pos); count++) {
    state.md.inline.skipToken(state);
  }
  const end = state.pos;
  state.pos = start;
  if (end + 2 > posMax || !closes(end)) return false;
  [state.pos, state.posMax] = [start + 2, end];
  state.push("mark_open", "mark", 1).markup = "==";
  state.md.inline.tokenize(state);
  state.push("mark_close", "mark", -1).markup = "==";
  [state.pos, state.posMax] = [end + 2, posMax];
  return true;
}

/** An address without the punctuation of the sentence around it. */
function trimAddress(found: string): string {
  let [end, unmatched] = [found.length, found.split(")").length - found.split("(").length];
  while (/[.,:;!?'_~=]/.test(found[end - 1]!) || (found[end - 1] === ")" && unmatched-- > 0)) {
    // These may belong to the address, as in `__init__` or `?q=`.
    if (/[_=]/.test(found[end - 1]!) && /__\w+__$|\?.*\w=$/.test(found.slice(Math.max(0, end - 200), end))) break;
    end--;
  }
  return found.slice(0, end).replace(/\\$/, "");
}

/** The addresses that a view shows as text, without a link. */
export function unlinkedAddressesIn(view: string): Set<string> {
  const bare = view.matchAll(new RegExp(String.raw`(?<!\]\(<?|(?<!\\)<|\w=")(?=(${BARE_ADDRESS.source}))`, "giu"));
  return new Set(bare.map(([, found]) => trimAddress(found!)));
}

/** Starts at the colon of `https://`, when the scheme is already in the pending text. */
export function bareAddress(state: StateInline, silent: boolean): boolean {
  const scheme = !silent && state.src.startsWith("://", state.pos) &&
    /(?<![a-z\d])https?$/i.exec(state.pending.slice(-6))?.[0];
  if (!scheme) return false;
  const start = BARE_ADDRESS.lastIndex = state.pos - scheme.length;
  const typed = trimAddress(BARE_ADDRESS.exec(state.src)?.[0].slice(0, state.posMax - start) ?? "x");
  const env = state.env as Env;
  if (typed.length <= scheme.length + 3 || state.linkLevel > 0) return false;
  if (env.unlinkedAddresses?.has(typed)) return false;
  const address = state.md.utils.unescapeAll(typed);
  state.pending = state.pending.slice(0, -scheme.length);
  state.push("link_open", "a", 1).attrSet("href", address);
  state.push("text", "", 0).content = address;
  state.push("link_close", "a", -1);
  state.pos = start + typed.length;
  return true;
}

const DUNDER = /(?<=\w[./])__[a-z]\w{0,60}__|__[a-z]\w{0,60}__(?=\.[a-z]{1,4}\b|\/|\()/y;

/** In `pkg/__init__.py` and `x.__len__()`, the underscores are no emphasis. */
export function dunderName(state: StateInline, silent: boolean): boolean {
  const name = state.src[DUNDER.lastIndex = state.pos] === "_" && DUNDER.exec(state.src)?.[0];
  if (!name || DUNDER.lastIndex > state.posMax) return false;
  if (!silent) state.pending += name;
  state.pos += name.length;
  return true;
}

/** For each text, where its paths end, by the place of their first backslash. */
const pathEnds = new WeakMap<StateInline, Map<number, number>>();

/** In `\\nas\share\_old`, no backslash is an escape and no underscore is emphasis. */
export function windowsPath(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== "\\") return false;
  if (!pathEnds.has(state)) {
    const paths = state.src.matchAll(WINDOWS_PATH);
    pathEnds.set(state, new Map(paths.map(({ 0: path, index }) => [index + path.indexOf("\\"), index + path.length])));
  }
  const end = pathEnds.get(state)!.get(state.pos);
  if (end === undefined || end > state.posMax) return false;
  if (!silent) state.pending += state.src.slice(state.pos, end);
  state.pos = end;
  return true;
}
