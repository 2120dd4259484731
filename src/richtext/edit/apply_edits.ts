import { quote, UserError } from "../../lib/errors.ts";
import { checkLength, checkSize } from "../limits.ts";
import { followShownAddresses } from "../links.ts";
import { nearest } from "../nearest.ts";
import { cleanText, type Source } from "../source.ts";
import { type Splice, spliceText } from "../splice.ts";
import type { Range } from "../tree.ts";
import { editNoteHtml, ParsedNote } from "../view/note.ts";
import { type Segment, segmentsOf } from "../visible.ts";
import { withSoundFences } from "./broken_syntax.ts";
import { findIgnoringMarkup, findIgnoringSpaces, occurrences } from "./find.ts";
import { storeAs } from "./plain_text.ts";
import { spliceAndPrune } from "./prune.ts";
import { reconcile } from "./reconcile.ts";
import { fillSlots } from "./slots.ts";
import { markdownSplices, plainSplices, type VisibleMatch } from "./visible_edit.ts";

export interface Edit {
  find: string;
  replace: string;
  all?: boolean;
}

/** An edit with clean line endings, and its name for a message. */
type NamedEdit = Edit & { name: string };

function missing({ name, find }: NamedEdit, text: string): UserError {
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

/** "[ ] Call Ann" names that to-do, and not also "[ ] Call Ann's bank". */
function wholeTask(view: string, { find, all }: Edit, matches: Range[]): Range[] {
  if (all || !/^(?:- )?\[[ x]\] .+$/.test(find)) return matches;
  const whole = matches.filter(({ end }) => (view[end] ?? "\n") === "\n");
  return whole.length === 1 ? whole : matches;
}

/** The view with a 1 on the item that a deletion makes the first of its list, which would else start at 2. */
function renumbered(view: string, deleted: Range[]): string {
  return spliceText(
    view,
    deleted.flatMap(({ start, end }) => {
      const opensList = (view[start - 1] ?? "\n") === "\n" && /^1[.)] [^]*\n$/.test(view.slice(start, end));
      return opensList && /^[2-9][.)] /.test(view.slice(end, end + 3)) ? { start: end, end: end + 1, text: "1" } : [];
    }),
  );
}

/** An accent is stored as part of its letter or after it, and both look the same. */
function spelledAs(text: string, edit: NamedEdit): NamedEdit {
  const form = ["NFC", "NFD"].find((form) => {
    const find = edit.find.normalize(form);
    return find !== edit.find && !text.includes(edit.find) && text.includes(find);
  });
  return form ? { ...edit, find: edit.find.normalize(form), replace: edit.replace.normalize(form) } : edit;
}

function editText(text: string, edit: NamedEdit, matches: Range[]): string {
  if (matches.length === 0) throw missing(edit, text);
  requireOne(edit, matches, () => text);
  return spliceText(text, matches.map((match) => ({ ...match, text: edit.replace })));
}

/**
 * Applies edits to a text note, each to the result of those before it. Edits that do not touch each other are collected
 * and applied together, so that a hundred of them do not read the note a hundred times.
 */
class NoteEditor {
  #note: ParsedNote;
  #segments?: Segment[];
  /** The view with edits that the HTML does not have yet. */
  #view?: string;
  /** Replacements of visible text that the HTML does not have yet, and how their passages will read. */
  #splices: Splice[] = [];
  #slots: string[] = [];
  readonly #touched = new Map<Segment, string>();

  constructor(note: ParsedNote) {
    this.#note = note;
  }

  finish(): string {
    if (this.#view !== undefined) this.#reset(reconcile(this.#note, this.#view));
    if (this.#touched.size > 0) {
      const { html } = this.#note;
      const spliced = spliceAndPrune(html, this.#splices);
      const showsAddress = this.#touched.values().some((text) => text.includes("://"));
      this.#reset(fillSlots(showsAddress ? followShownAddresses(html, spliced) : spliced, this.#slots));
    }
    return this.#note.html;
  }

  #reset(html: string): void {
    this.#note = new ParsedNote(checkSize(html));
    this.#segments = this.#view = undefined;
    this.#splices = [];
    this.#slots = [];
    this.#touched.clear();
  }

  #visibleMatches(find: string): VisibleMatch[] {
    this.#segments ??= segmentsOf(this.#note.html, this.#note.tree);
    return this.#segments.flatMap((segment) => {
      const { text } = segment.mapped;
      const found = segment.preformatted
        ? occurrences(text, find.replaceAll("\u00a0", " "))
        : findIgnoringSpaces(text, find);
      return found.map((range) => ({ ...range, segment }));
    });
  }

  #dependsOnPending(find: string, visible: VisibleMatch[]): boolean {
    // Only a find that is plainly Markdown can go on in a view that the HTML has not caught up with.
    if (this.#view !== undefined) return visible.length > 0 || !/\[[ x]\]|\*\*|\]\(|\||\n|^(?:#+|-) /.test(find);
    if (this.#touched.size === 0) return false;
    return visible.length === 0 || visible.some(({ segment }) => this.#touched.has(segment)) ||
      this.#touched.values().some((text) => findIgnoringSpaces(text, find).length > 0);
  }

  /** Returns the number of replacements. */
  apply(edit: NamedEdit): number {
    const { find, replace } = edit;
    let visible = this.#visibleMatches(find);
    if (this.#dependsOnPending(find, visible)) {
      this.finish();
      visible = this.#visibleMatches(find);
    }
    // Plain words mean the words on the page, not the same letters in an address or a tag.
    const mayBeMarkdown = visible.length === 0 || /[*_`~$[\]<>|\\\n]|^(?:[#+-]|\d+\. )/.test(find);
    const inView = mayBeMarkdown ? occurrences(this.#view ?? this.#note.view, find) : [];
    if (visible.length === 0 || inView.length > visible.length) return this.#applyToView(edit);

    if (visible.length > 1 && !edit.all) {
      // The view also shows the neighbouring blocks, which may be all that tells the matches apart.
      const shown = occurrences(this.#note.view, find);
      if (shown.length === visible.length) requireOne(edit, shown, () => this.#note.view);
    }
    requireOne(edit, visible, (index) => visible[index]!.segment.mapped.text);
    const splices = plainSplices(visible, replace) ??
      markdownSplices(visible, withSoundFences(edit.name, "", replace), this.#slots);
    this.#splices = this.#splices.concat(splices);
    for (const [segment, matches] of Map.groupBy(visible, ({ segment }) => segment)) {
      this.#touched.set(
        segment,
        spliceText(segment.mapped.text, matches.map((match) => ({ ...match, text: replace }))),
      );
    }
    return visible.length;
  }

  #applyToView(edit: NamedEdit): number {
    if (this.#touched.size > 0) this.finish();
    const view = this.#view ?? this.#note.view;
    // A deleted line goes with its line break, since a blank line would cut a table or a quote in two.
    const isLine = ({ start, end }: Range) => (start === 0 || view[start - 1] === "\n") && view[end] === "\n";
    const exact = wholeTask(view, edit, occurrences(view, edit.find)).map((match) =>
      edit.replace === "" && !edit.find.endsWith("\n") && isLine(match) ? { ...match, end: match.end + 1 } : match
    );
    const replace = withSoundFences(edit.name, edit.find, edit.replace);
    const loose = exact.length ? [] : findIgnoringMarkup(view, edit.find, replace);
    if (loose.length === 0) {
      this.#view = editText(replace ? view : renumbered(view, exact), { ...edit, replace }, exact);
    } else {
      requireOne(edit, loose, () => view);
      this.#view = spliceText(view, loose.flatMap(({ splices }) => splices));
    }
    return exact.length + loose.length;
  }
}

/** Replaces passages, in order, and all or none. A `find` is a passage of the view or of the visible text. */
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
      for (const edit of named) count += editor.apply(spelledAs(note.html, edit));
      return editor.finish();
    });
    return { content, count };
  }
  let text = cleanText(checkSize(source.content));
  for (const given of named) {
    const edit = spelledAs(text, given);
    const matches = occurrences(text, edit.find);
    text = checkSize(editText(text, edit, matches));
    count += matches.length;
  }
  return { content: storeAs(source.content, text), count };
}
