// Turns condition tokens into a filter. Like Trilium it never reports a mistake: a bad condition is dropped, a bad
// property drops its whole group, and running out of tokens drops everything, so most mistakes match every note.
import type { Attribute, Note } from "./model.ts";
import { searchableText } from "./search_text.ts";
import type { Token } from "./search_tokens.ts";
import { comparison, fold, pathReader, PROPERTIES, type SortKey, type Test } from "./search_values.ts";
import type { Store } from "./store.ts";

/** Works on a list, not note by note, because a label comparison can add notes that were not in the list. */
type Filter = (notes: Note[]) => Note[];
type Item = Token | Item[];

export interface Conditions {
  filter: Filter;
  order?: { keys: SortKey[]; limit: number };
}

class Malformed extends Error {}

const EVERYTHING: Conditions = { filter: (notes) => notes };
const DATE_WIDTHS: Record<string, number> = { now: 19, today: 10, month: 7, year: 4 };

const where = (test: (note: Note) => boolean): Filter => (notes) => notes.filter(test);

const not = (filter: Filter): Filter => (notes) => {
  const excluded = new Set(filter(notes));
  return notes.filter((note) => !excluded.has(note));
};

export function parseConditions(store: Store, tokens: Token[]): Conditions {
  try {
    return new Group(store, nest(tokens), true).parse() ?? EVERYTHING;
  } catch (error) {
    if (error instanceof Malformed) return EVERYTHING;
    throw error;
  }
}

/** Quoting does not protect a lone parenthesis. */
function nest(tokens: Token[]): Item[] {
  const top: Item[] = [];
  const open: Item[][] = [];
  for (const token of tokens) {
    const current = open.at(-1) ?? top;
    if (token.text === "(") current.push(open[open.length] = []);
    else if (token.text !== ")" || !open.pop()) current.push(token);
  }
  if (open.length > 0) throw new Malformed();
  return top;
}

function relativeDate(unit: string, offset: number): string {
  const date = new Date();
  if (unit === "now") date.setUTCSeconds(date.getUTCSeconds() + offset);
  else if (unit === "today") date.setUTCDate(date.getUTCDate() + offset);
  else date.setUTCMonth(date.getUTCMonth() + offset * (unit === "year" ? 12 : 1), 1);
  return date.toJSON()?.replace("T", " ").slice(0, DATE_WIDTHS[unit]) ?? "invalid date";
}

class Group {
  #at = 0;

  constructor(readonly store: Store, readonly items: Item[], readonly isTop: boolean) {}

  parse(): Conditions | undefined {
    const filters: Filter[] = [];
    let joiner: string | undefined;
    let mayOrder = this.isTop;
    const filter: Filter = (notes) =>
      joiner === "or" ? [...new Set(filters.flatMap((f) => f(notes)))] : filters.reduce((left, f) => f(left), notes);
    const subgroup = (items: Item[]) => {
      mayOrder &&= this.store.since("0.102.0");
      return items.length > 0 ? new Group(this.store, items, false).parse()?.filter : undefined;
    };

    while (this.#at < this.items.length) {
      const item = this.#take();
      let next: Filter | undefined;
      if (Array.isArray(item)) {
        next = subgroup(item);
      } else if (/^[#~]./s.test(item.text)) {
        next = this.#attribute(item.text);
      } else if (item.text === "note") {
        next = this.#property();
        if (!next) return undefined;
      } else if (item.text === "not") {
        const operand = this.#take();
        if (!Array.isArray(operand)) continue;
        const inner = subgroup(operand);
        if (!inner) return undefined;
        next = not(inner);
      } else if (item.text === "and" || item.text === "or") {
        joiner ??= item.text;
      } else if (mayOrder && (item.text === "orderby" || item.text === "limit")) {
        return { filter, order: this.#order(item.text) };
      }
      if (next && filters.push(next) > 1) joiner ??= "and";
    }
    return { filter };
  }

  #take(): Item {
    const item = this.items[this.#at++];
    if (!item) throw new Malformed();
    return item;
  }

  #word(): string {
    const item = this.#take();
    if (Array.isArray(item)) throw new Malformed();
    return item.text;
  }

  #peek(): string {
    const item = this.items[this.#at];
    return item && !Array.isArray(item) ? item.text : "";
  }

  #skip(text: string): boolean {
    return this.#peek() === text && ++this.#at > 0;
  }

  get #hasPair(): boolean {
    return this.#at + 1 < this.items.length;
  }

  #operand(): string | undefined {
    const quoted = (this.items[this.#at] as Token | undefined)?.quoted;
    const text = this.#word();
    if (quoted) return text;
    if (/^[#~]|^note$/.test(text)) return undefined;
    if (!Object.hasOwn(DATE_WIDTHS, text)) return text;
    const isShifted = this.#hasPair && ["+", "-"].includes(this.#peek());
    return relativeDate(text, isShifted ? parseInt(this.#word() + this.#word()) : 0);
  }

  #attribute(text: string): Filter | undefined {
    const negated = text[1] === "!";
    const name = text.slice(negated ? 2 : 1);
    const filter = text[0] === "#" ? this.#label(name) : this.#relation(name);
    return filter && negated ? not(filter) : filter;
  }

  #having(type: string, name: string): Filter {
    return where((note) => this.store.attributesOf(note).some((a) => a.indexedName === name && a.type === type));
  }

  /** Trilium tests only the attributes that the listed notes own, then gives all that inherit them, listed or not. */
  #heirs(type: string, name: string, test: (attribute: Attribute) => boolean): Filter {
    const { store } = this;
    return (notes) => {
      const owned = notes.flatMap((note) => note.attributes);
      const matching = new Set(owned.filter((a) => a.indexedName === name && a.type === type && test(a)));
      if (matching.size === 0) return [];
      return [...store.notes.values()].filter((note) => store.attributesOf(note).some((a) => matching.has(a)));
    };
  }

  /** From 0.107, `=` on a label or property compares the whole value. */
  #valueTest(operator: string, operand: string): Test | undefined {
    if (!this.store.since("0.107.0") || !["=", "!="].includes(operator)) return comparison(operator, operand);
    return (value = "") => (fold(value) === fold(operand)) === (operator === "=");
  }

  #label(name: string): Filter | undefined {
    if (!this.#hasPair || !comparison(this.#peek(), "")) return this.#having("label", name);
    const operator = this.#word();
    const operand = this.#operand();
    const test = operand === undefined ? undefined : this.#valueTest(operator, operand);
    return test && this.#heirs("label", name, ({ value }) => test(value.toLowerCase()));
  }

  #relation(name: string): Filter | undefined {
    if (this.#hasPair && comparison(this.#peek(), "")) return undefined;
    if (!this.#hasPair || this.#peek() !== ".") return this.#having("relation", name);
    const target = this.#property();
    if (!target) return undefined;
    const heirs = this.#heirs("relation", name, ({ value }) => {
      const note = this.store.notes.get(value);
      return !!note && target([note]).includes(note);
    });
    return (notes) => [...new Set(heirs(notes)).intersection(new Set(notes))];
  }

  #property(): Filter | undefined {
    const { store } = this;
    if (this.#word() !== ".") return undefined;
    const name = this.#word();
    if (name === "labels" || name === "relations") {
      if (this.#word() !== ".") return undefined;
      return name === "labels" ? this.#label(this.#word()) : this.#relation(this.#word());
    }
    if (name === "parents" || name === "children" || name === "ancestors") {
      const inner = this.#property();
      if (!inner) return undefined;
      if (name === "ancestors") {
        return (notes) => {
          const below = inner([...store.notes.values()]).reduce((set, top) => store.subtree(top, set), new Set<Note>());
          return notes.filter((note) => below.has(note));
        };
      }
      const relatives = (note: Note) => name === "parents" ? store.parentsOf(note) : store.childrenOf(note);
      return (notes) => {
        const matching = new Set(inner([...new Set(notes.flatMap(relatives))]));
        return notes.filter((note) => relatives(note).some((relative) => matching.has(relative)));
      };
    }
    if (name === "content" || name === "rawcontent" || name === "text") return this.#content(name);
    const read = PROPERTIES.get(name);
    if (!read) return undefined;
    const operator = this.#word();
    const operand = this.#operand();
    if (!operand) return undefined;
    const test = this.#valueTest(operator, operand);
    return where((note) => test?.(read(note, store)?.toString().toLowerCase()) ?? false);
  }

  #content(name: string): Filter | undefined {
    const operator = this.#word();
    if (name === "text" ? operator !== "*=*" : !comparison(operator, "")) return undefined;
    const operand = this.#word();
    if (!operand) throw new Malformed();
    const test = comparison(operator, operand, "ms");
    if (!test || /^[<>]/.test(operator)) return EVERYTHING.filter;
    return where((note) => {
      const text = searchableText(this.store, note, name === "rawcontent");
      return (text !== undefined && test(text)) || (name === "text" && test(this.store.titleOf(note).toLowerCase()));
    });
  }

  #order(keyword: string): Conditions["order"] {
    const keys: SortKey[] = [];
    if (keyword === "orderby") {
      do {
        const path = [this.#word()];
        while (this.#skip(".")) path.push(this.#word());
        keys.push({ read: pathReader(path), descending: !this.#skip("asc") && this.#skip("desc") });
      } while (this.#skip(","));
    }
    return { keys, limit: keyword === "limit" || this.#skip("limit") ? parseInt(this.#word()) : 0 };
  }
}
