// Which parts of a condition Trilium is asked, and how the others are worked out here.
import { UserError } from "../../lib/errors.ts";
import { once } from "../../lib/once.ts";
import * as access from "../access/mod.ts";
import { isLink, ownedAttributes } from "../api/attributes.ts";
import { listInSlices } from "../api/query/slices.ts";
import { type Condition, firstStepOf, isContentTest, stepsOf, type Test, testsOf } from "../api/query/types.ts";
import { EVERY_NOTE, writeQuery } from "../api/query/write.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { matcherFor } from "./text_tests.ts";

type Titled = Pick<Note, "noteId" | "title">;

/** Keeps the notes whose content passes a test. Absent where the index is off, and Trilium is asked. */
export type ContentFilter = <T extends Titled>(test: Test, notes: T[]) => Promise<T[]>;

const isFuzzy = ({ operator }: Test): boolean => operator?.startsWith("~") ?? false;

/** Links and fuzzy operators came with Trilium 0.106 and later. Worked out here, they are the same on every version. */
function isOurs(test: Test, content: ContentFilter | undefined): boolean {
  return isFuzzy(test) || stepsOf(test.path).some((step) => step.endsWith("links")) ||
    (!!content && isContentTest(test));
}

// Trilium compares an attribute on the note that owns it, and then answers with all that inherit it. So beside words, an
// ancestor or another condition, it both misses heirs and returns heirs that fail the rest. Alone, a comparison is right.
const comparesAttribute = ({ path, operator }: Test): boolean =>
  operator !== undefined && (path[0] === "labels" || path[0] === "relations");

/** Whether Trilium answers the whole condition rightly. */
export function isSafe(condition: Condition, content?: ContentFilter): boolean {
  return !testsOf(condition).some((test) => comparesAttribute(test) || isOurs(test, content));
}

/** A safe condition that holds wherever this one does. Returns undefined when that is always true. */
export function widened(condition: Condition, content?: ContentFilter): Condition | undefined {
  if (isSafe(condition, content)) return condition;
  if (condition.kind === "not") return undefined;
  if (condition.kind === "test") {
    return comparesAttribute(condition) ? { kind: "test", path: condition.path.slice(0, 2) } : undefined;
  }
  const of = condition.of.map((part) => widened(part, content)).filter((part) => part !== undefined);
  if (of.length === 0 || (condition.kind === "or" && of.length < condition.of.length)) return undefined;
  return of.length === 1 ? of[0] : { kind: condition.kind, of };
}

/** Relations that configure a note, which Trilium does not count as links. */
const CONFIGURING =
  /^(?:disabled:)?(?:child:.*|template|inherit|widget|renderNote|(?:search)?script|runOn.*|share.*)$/i;

const linksOf = (note: Note): string[] =>
  ownedAttributes(note).filter((each: Attribute) =>
    isLink(each) || (each.type === "relation" && !CONFIGURING.test(each.name))
  )
    .map(({ value }) => value);

/** The ids of the notes from which `step` leads to one of the targets. */
function leadingTo([step, name]: string[], targets: Note[], all: Note[]): Set<string> {
  const ids = new Set(targets.map(({ noteId }) => noteId));
  if (step === "parents") return new Set(targets.flatMap((note) => note.childNoteIds));
  if (step === "children") return new Set(targets.flatMap((note) => note.parentNoteIds));
  if (step === "backlinks") return new Set(targets.flatMap(linksOf));
  if (step === "ancestors") {
    const children = new Map(all.map((note) => [note.noteId, note.childNoteIds]));
    for (const id of ids) for (const childId of children.get(id) ?? []) ids.add(childId);
    return ids;
  }
  const relatedTo = (note: Note): string[] =>
    note.attributes.filter((each) => each.type === "relation" && each.name.toLowerCase() === name).map((each) =>
      each.value
    );
  return new Set(
    all.filter((note) => (step === "links" ? linksOf : relatedTo)(note).some((id) => ids.has(id)))
      .map(({ noteId }) => noteId),
  );
}

/** Keeps the notes that meet a condition. Whatever is worked out here looks at visible notes only. */
export function notesWhere<T extends Titled>(
  call: TriliumCall,
  condition: Condition,
  candidates: T[],
  content?: ContentFilter,
): Promise<T[]> {
  const list = (search: string): Promise<Note[]> =>
    listInSlices(call.etapi, { search, ancestorNoteId: call.grant.trilium.root, includeArchivedNotes: true });
  const everyNote = once(async () => await access.visibleAmong(call, await list(EVERY_NOTE)));
  const among = <N extends Titled>(notes: N[], ids: Iterable<string>): N[] => {
    const wanted = new Set(ids);
    return notes.filter(({ noteId }) => wanted.has(noteId));
  };
  const idsOf = (notes: Titled[]): string[] => notes.map(({ noteId }) => noteId);
  const byTrilium = async <N extends Titled>(condition: Condition, notes: N[]): Promise<N[]> =>
    among(notes, idsOf(await list(writeQuery({ words: [], exact: false, condition }))));

  async function passing<N extends Titled>(test: Test, notes: N[]): Promise<N[]> {
    const step = firstStepOf(test.path);
    if (step) {
      const [all, rest] = [await everyNote(), { ...test, path: test.path.slice(step.length) }];
      const targets = await access.withoutHiddenEvidence(call, await passing(rest, all), {
        condition: rest,
        order: [],
      });
      return among(notes, leadingTo(step, targets, all));
    }
    if (!isOurs(test, content)) return await byTrilium(test, notes);
    if (isContentTest(test)) {
      if (content) return await content(test, notes);
      throw new UserError(`With SEARCH_INDEX=off, content cannot be compared with ${test.operator}.`);
    }
    const matches = matcherFor(test);
    if (test.path[0] === "title") return notes.filter(({ title }) => matches(title));
    const passes = ({ type, name, value }: Attribute): boolean =>
      type === "label" && name.toLowerCase() === test.path[1] && matches(value);
    return among(notes, idsOf((await list(`# #${test.path[1]}`)).filter((note) => note.attributes.some(passes))));
  }

  async function meeting(part: Condition, notes: T[]): Promise<T[]> {
    if (notes.length === 0) return notes;
    if (part.kind === "test" && isOurs(part, content)) return await passing(part, notes);
    if (part.kind === "test" || isSafe(part, content)) return await byTrilium(part, notes);
    const without = (these: T[], those: T[]): T[] => [...new Set(these).difference(new Set(those))];
    if (part.kind === "not") return without(notes, await meeting(part.of, notes));
    // Content last, since it costs the most for each note that is left.
    const cost = (each: Condition): number => Number(testsOf(each).some(isContentTest));
    let left = notes;
    for (const each of part.of.toSorted((a, b) => cost(a) - cost(b))) {
      const passed = await meeting(each, left);
      left = part.kind === "and" ? passed : without(left, passed);
    }
    return part.kind === "and" ? left : without(notes, left);
  }
  return meeting(condition, candidates);
}
