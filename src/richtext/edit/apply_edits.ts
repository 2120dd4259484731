import { quote, UserError } from "../../lib/errors.ts";
import { checkLength, checkSize } from "../limits.ts";
import { followShownAddresses } from "../links.ts";
import { codeTest } from "../markdown/code_ranges.ts";
import { assertRealLineBreaks } from "../markdown/prepare.ts";
import { nearest } from "../nearest.ts";
import { cleanText, type Source } from "../source.ts";
import { type Range, type Splice, spliceHtml, spliceText } from "../splice.ts";
import { editNoteHtml, ParsedNote } from "../view/note.ts";
import { type Segment, segmentsOf } from "../visible.ts";
import { withBalancedFences } from "./broken_syntax.ts";
import { findIgnoringMarkup, findIgnoringSpaces, occurrences, type Search } from "./find.ts";
import { asWholeLines, indentedLike } from "./indent.ts";
import { assertOnlyFormattingGone } from "./losses.ts";
import { storeAs } from "./plain_text.ts";
import { spliceAndPrune } from "./prune.ts";
import { reconcile } from "./reconcile.ts";
import { fillSlots } from "./slots.ts";
import { isInCode, markdownSplices, plainSplices, type VisibleMatch } from "./visible_edit.ts";

export interface Edit extends Search {
  replace: string;
}

/** An edit with LF line endings, and how error messages refer to it. */
type NamedEdit = Edit & { name: string };

function notFound({ name, find }: NamedEdit, text: string): UserError {
  const longestLine = find.split("\n").reduce((longest, line) => line.length > longest.length ? line : longest);
  const candidates = nearest(text.split("\n"), longestLine, 3);
  return new UserError(
    `${name} was not found. ` +
      (candidates.length
        ? `Nearest:\n${candidates.join("\n")}`
        : "Nothing in the note is like it; read the note again."),
  );
}

function requireOne(edit: NamedEdit, matches: Range[], textOf: (index: number) => string): void {
  if (matches.length === 1 || edit.all) return checkLength(matches.length * edit.replace.length);
  const places = matches.slice(0, 5).map(({ start, end }, index) => {
    const text = textOf(index);
    const shown = text.slice(Math.max(0, start - 40), Math.min(end, start + 100) + 40);
    return `${start > 40 ? "…" : ""}${shown.replace(/\n+/g, "\\n").toWellFormed()}${end + 40 < text.length ? "…" : ""}`;
  });
  throw new UserError(
    `${edit.name} occurs ${matches.length} times. ` +
      `Add neighbouring text to pick one, or set all to true:\n${places.join("\n")}`,
  );
}

/** "[ ] Call Ann" means the to-do with exactly that text, even if "[ ] Call Ann's bank" matches too. */
function preferWholeTask(view: string, { find, all }: Edit, matches: Range[]): Range[] {
  if (all || !/^(?:- )?\[[ x/?-]\] .+$/.test(find)) return matches;
  const whole = matches.filter(({ end }) => (view[end] ?? "\n") === "\n");
  return whole.length === 1 ? whole : matches;
}

/** When the first item of a numbered list is deleted, numbers the next one 1, so that the list does not start at 2. */
function renumbered(view: string, deleted: Range[]): string {
  return spliceText(
    view,
    deleted.flatMap(({ start, end }) => {
      const indent = /^([ >]*)1[.)] [^]*\n$/.exec(view.slice(start, end))?.[1];
      if (indent === undefined || (view[start - 1] ?? "\n") !== "\n" || !view.startsWith(indent, end)) return [];
      const at = end + indent.length;
      return /^[2-9][.)] /.test(view.slice(at, at + 3)) ? { start: at, end: at + 1, text: "1" } : [];
    }),
  );
}

/** Converts the edit to the Unicode form that the text uses for accents (NFC or NFD), since both look the same. */
function withAccentsOf(text: string, edit: NamedEdit): NamedEdit {
  const form = ["NFC", "NFD"].find((form) => {
    const find = edit.find.normalize(form);
    return find !== edit.find && !text.includes(edit.find) && text.includes(find);
  });
  return form ? { ...edit, find: edit.find.normalize(form), replace: edit.replace.normalize(form) } : edit;
}

function editText(text: string, edit: NamedEdit, matches: Range[], fit = (_: Range) => edit.replace): string {
  if (matches.length === 0) throw notFound(edit, text);
  requireOne(edit, matches, () => text);
  return spliceText(text, matches.map((match) => ({ ...match, text: fit(match) })));
}

/**
 * Applies edits to a text note, each to the result of those before it. Edits that do not touch each other are collected
 * and applied together, so that a hundred of them do not read the note a hundred times.
 */
class NoteEditor {
  #note: ParsedNote;
  #segments?: Segment[];
  /** The view with edits that are not yet merged into the HTML. */
  #pendingView?: string;
  /** Replacements of visible text that are not yet in the HTML, and the resulting text of their segments. */
  #pendingSplices: Splice[] = [];
  #slots: string[] = [];
  readonly #pendingTexts = new Map<Segment, string>();

  constructor(note: ParsedNote) {
    this.#note = note;
  }

  /** Merges the pending edits into the HTML, and returns it. */
  flush(): string {
    if (this.#pendingView !== undefined) this.#reset(reconcile(this.#note, this.#pendingView));
    if (this.#pendingTexts.size > 0) {
      const { html } = this.#note;
      const spliced = spliceAndPrune(html, this.#pendingSplices);
      assertOnlyFormattingGone(spliceHtml(html, this.#pendingSplices), spliced);
      const showsAddress = this.#pendingTexts.values().some((text) => text.includes("://"));
      this.#reset(fillSlots(showsAddress ? followShownAddresses(html, spliced) : spliced, this.#slots));
    }
    return this.#note.html;
  }

  #reset(html: string): void {
    this.#note = new ParsedNote(checkSize(html));
    this.#segments = this.#pendingView = undefined;
    this.#pendingSplices = [];
    this.#slots = [];
    this.#pendingTexts.clear();
  }

  #visibleMatches({ find, all }: Search): VisibleMatch[] {
    this.#segments ??= segmentsOf(this.#note.html, this.#note.tree);
    return this.#segments.flatMap((segment) => {
      const { text } = segment.mapped;
      const found = segment.preformatted
        ? occurrences(text, { find: find.replaceAll("\u00a0", " "), all })
        : findIgnoringSpaces(text, { find, all });
      return found.map((range) => ({ ...range, segment, typed: find }));
    });
  }

  #dependsOnPending(find: string, visible: VisibleMatch[]): boolean {
    // Only a find that is clearly Markdown can be applied to a pending view. Others need up-to-date HTML.
    if (this.#pendingView !== undefined) {
      return visible.length > 0 || !/\[[ x/?-]\]|\*\*|\]\(|\||\n|^(?:#+|-) /.test(find);
    }
    if (this.#pendingTexts.size === 0) return false;
    return visible.length === 0 || visible.some(({ segment }) => this.#pendingTexts.has(segment)) ||
      this.#pendingTexts.values().some((text) => findIgnoringSpaces(text, { find }).length > 0);
  }

  /** Returns the number of replacements. */
  apply(edit: NamedEdit): number {
    const { find, replace } = edit;
    let visible = this.#visibleMatches(edit);
    if (this.#dependsOnPending(find, visible)) {
      this.flush();
      visible = this.#visibleMatches(edit);
    }
    // A find without Markdown characters matches visible text first, not the same letters in a URL or a tag.
    const mayBeMarkdown = visible.length === 0 || /[*_`~$[\]<>|\\\n]|==|^(?:[#+-]|\d+\. )/.test(find);
    const inView = mayBeMarkdown ? occurrences(this.#pendingView ?? this.#note.view, edit) : [];
    if (visible.length === 0 || inView.length > visible.length) return this.#applyToView(edit);

    if (visible.length > 1 && !edit.all) {
      // The view also shows the neighbouring blocks, which may be all that tells the matches apart.
      const shown = occurrences(this.#note.view, edit);
      if (shown.length === visible.length) requireOne(edit, shown, () => this.#note.view);
    }
    requireOne(edit, visible, (index) => visible[index]!.segment.mapped.text);
    if (/\\n/.test(replace) && !visible.some(isInCode)) assertRealLineBreaks(replace, find);
    const splices = plainSplices(visible, replace) ??
      markdownSplices(visible, withBalancedFences(edit.name, "", replace), this.#slots);
    this.#pendingSplices = this.#pendingSplices.concat(splices);
    for (const [segment, matches] of Map.groupBy(visible, ({ segment }) => segment)) {
      this.#pendingTexts.set(
        segment,
        spliceText(segment.mapped.text, matches.map((match) => ({ ...match, text: replace }))),
      );
    }
    return visible.length;
  }

  #applyToView(edit: NamedEdit): number {
    if (this.#pendingTexts.size > 0) this.flush();
    const view = this.#pendingView ?? this.#note.view;
    const isCode = codeTest(view);
    const exact = preferWholeTask(view, edit, occurrences(view, edit)).map((match) =>
      edit.replace === "" ? asWholeLines(view, match, isCode) : match
    );
    const replace = withBalancedFences(edit.name, edit.find, edit.replace);
    const loose = exact.length ? [] : findIgnoringMarkup(view, edit, replace);
    if (/\\n/.test(replace) && !exact.some(({ start }) => isCode(start))) assertRealLineBreaks(replace, edit.find);
    if (loose.length === 0) {
      const fit = (match: Range) => indentedLike(view, match, replace);
      this.#pendingView = editText(replace ? view : renumbered(view, exact), { ...edit, replace }, exact, fit);
    } else {
      requireOne(edit, loose, () => view);
      this.#pendingView = spliceText(view, loose.flatMap(({ splices }) => splices));
    }
    return exact.length + loose.length;
  }
}

/** Applies the edits in order; if one fails, none is applied. A `find` is text of the view or visible text. */
export function applyEdits(source: Source, edits: Edit[]): { content: string; count: number } {
  const named = edits.map(({ find, replace, all }, index): NamedEdit => {
    const name = `${edits.length > 1 ? `Edit ${index + 1}: ` : ""}${quote(find)}`;
    if (cleanText(find) === "") {
      throw new UserError(`${name} is empty. Give the passage to replace, or append instead.`);
    }
    return { find: cleanText(find), replace: cleanText(checkSize(replace)), all, name };
  });
  let count = 0;
  if (source.kind === "html") {
    const content = editNoteHtml(source.content, (note) => {
      const editor = new NoteEditor(note);
      for (const edit of named) count += editor.apply(withAccentsOf(note.html, edit));
      return editor.flush();
    });
    return { content, count };
  }
  let text = cleanText(checkSize(source.content));
  for (const given of named) {
    const edit = withAccentsOf(text, given);
    const matches = occurrences(text, edit);
    text = checkSize(editText(text, edit, matches));
    count += matches.length;
  }
  return { content: storeAs(source.content, text), count };
}
