// The values that a search condition can read from a note, and how it compares and orders them.
import type { Note } from "./model.ts";
import type { Store } from "./store.ts";

export type Test = (value: string | undefined) => boolean;
export type Reader = (note: Note, store: Store) => string | number | boolean | undefined;

export function fold(text: string): string {
  return text.normalize("NFD").replace(/\p{Diacritic}/gu, "").toLowerCase();
}

const isLink = (name: string) => /^(internal|image|includeNote|relationMap)Link$/.test(name);
const count = (type: string, owned: boolean, links: boolean): Reader => (note, store) =>
  (owned ? note.attributes : store.attributesOf(note)).filter((a) => a.type === type && (links || !isLink(a.name)))
    .length;
const countPointing = (links: boolean): Reader => (note, store) =>
  [...store.attributes.values()]
    .filter((a) => a.type === "relation" && (a.copiedTarget ?? a.value) === note.noteId && (links || !isLink(a.name)))
    .length;

export const PROPERTIES = new Map<string, Reader>(Object.entries<Reader>({
  noteid: (note) => note.noteId,
  title: (note, store) => store.titleOf(note),
  type: (note) => note.type,
  mime: (note) => note.mime,
  isprotected: (note) => note.isProtected,
  isarchived: (note, store) => store.attribute(note, "label", "archived") !== undefined,
  datecreated: (note) => note.dateCreated,
  datemodified: (note) => note.dateModified,
  utcdatecreated: (note) => note.utcDateCreated,
  utcdatemodified: (note) => note.utcDateModified,
  parentcount: (note, store) => store.parentsOf(note).length,
  childrencount: (note) => note.children.length,
  attributecount: (note, store) => store.attributesOf(note).length,
  labelcount: count("label", false, true),
  ownedlabelcount: count("label", true, true),
  relationcount: count("relation", false, false),
  ownedrelationcount: count("relation", true, false),
  relationcountincludinglinks: count("relation", false, true),
  ownedrelationcountincludinglinks: count("relation", true, true),
  targetrelationcount: countPointing(false),
  targetrelationcountincludinglinks: countPointing(true),
  // Trilium accepts these four in a condition but never loads them, so they match nothing.
  contentsize: () => undefined,
  contentandattachmentssize: () => undefined,
  contentandattachmentsandrevisionssize: () => undefined,
  revisioncount: () => undefined,
}));

/** Trilium's "=": one word of the value, or any part of it when the operand has a space. */
export function hasWord(value: string, word: string): boolean {
  return word.includes(" ") ? fold(value).includes(fold(word)) : fold(value).split(/\s+/).includes(fold(word));
}

export function comparison(operator: string, operand: string, regexFlags = ""): Test | undefined {
  const order = (value = "") => {
    if (!Number.isNaN(Number(operand))) return parseFloat(value) - parseFloat(operand);
    return value < operand ? -1 : value > operand ? 1 : 0;
  };
  let pattern: RegExp | undefined;
  const tests: Record<string, Test> = {
    "=": (value) => !!value && hasWord(value, operand),
    "!=": (value) => !value || !hasWord(value, operand),
    "*=*": (value) => !!value && value.includes(operand),
    "=*": (value) => !!value && value.startsWith(operand),
    "*=": (value) => !!value && value.endsWith(operand),
    // Compiled on first use: a bad pattern fails the search with 500 instead of being dropped as a syntax error.
    "%=": (value) => !!value && (pattern ??= new RegExp(operand, regexFlags)).test(value),
    ">": (value) => order(value) > 0,
    ">=": (value) => order(value) >= 0,
    "<": (value) => order(value) < 0,
    "<=": (value) => order(value) <= 0,
  };
  return Object.hasOwn(tests, operator) ? tests[operator] : undefined;
}

/** Reads a path such as note.title, #year or ~author.title. */
export function pathReader([step = "", ...rest]: string[]): Reader {
  const named = (note: Note, store: Store, type: string) =>
    store.attributesOf(note).find((a) => a.type === type && a.name.toLowerCase() === rest[0])?.value;
  const through = (next: (note: Note, store: Store) => Note | undefined, path: string[]): Reader => (note, store) => {
    const target = next(note, store);
    return target && pathReader(path)(target, store);
  };
  if (step === "note") return pathReader(rest);
  if (step.startsWith("#")) return pathReader(["labels", step.slice(1)]);
  if (step.startsWith("~")) return pathReader(["relations", step.slice(1), ...rest]);
  if (step === "labels") return (note, store) => named(note, store, "label");
  if (step === "relations") {
    return through((n, store) => store.notes.get(named(n, store, "relation") ?? ""), rest.slice(1));
  }
  if (step === "parents") return through((note, store) => store.parentsOf(note)[0], rest);
  if (step === "children") return through((note, store) => store.childrenOf(note)[0], rest);
  if (step === "contentsize") return (note) => note.content.length;
  if (step === "revisioncount") return (note) => note.revisions.length;
  return PROPERTIES.get(step) ?? (() => undefined);
}

export interface SortKey {
  read: Reader;
  descending: boolean;
}

/** Text compares by code unit, so capitals come first. A missing value counts as the largest. */
export function sortNotes(store: Store, notes: Note[], keys: SortKey[]): Note[] {
  const rows = notes.map((note) => ({ note, values: keys.map(({ read }) => read(note, store)) }));
  rows.sort((a, b) => {
    for (const [index, { descending }] of keys.entries()) {
      const order = compareValues(a.values[index], b.values[index]);
      if (order) return descending ? -order : order;
    }
    return 0;
  });
  return rows.map(({ note }) => note);
}

function compareValues(a: ReturnType<Reader>, b: ReturnType<Reader>): number {
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  return Number(a) - Number(b) || (a < b ? -1 : a > b ? 1 : 0);
}
