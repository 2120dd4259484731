import { definitionsIn, isNamesake } from "../../api/definitions.ts";
import type { Attribute } from "../../api/types.ts";
import { oneLine, tableRow, tableRule } from "../rendered.ts";
import { type Collection, type CollectionView, descendantsOf, howToAdd, type Item } from "./collection.ts";
import { label, leftOut, named, sectionsView, valueText } from "./collection.ts";

type Field = Pick<Attribute, "type" | "name">;

function valuesOf(collection: Collection, item: Item, field: Field): string {
  return item.attributes.filter((each) => isNamesake(each, field)).flatMap((each) => valueText(collection, each) ?? [])
    .join(", ");
}

/** An item with its promoted fields, as a card or an event shows them. */
function withFields(collection: Collection, item: Item, skipped: string[]): string {
  const fields = definitionsIn(item.attributes).filter(({ isPromoted, name }) => isPromoted && !skipped.includes(name))
    .map((field) => [field.name, valuesOf(collection, item, field)]).filter(([, value]) => value);
  return [named(item), ...fields.map((field) => field.join("="))].join("; ");
}

function board(collection: Collection): CollectionView {
  const field = collection.grouping;
  const columnOf = (item: Item): string => item.attributes.find((each) => isNamesake(each, field))?.value ?? "";
  // Nested cards come before their parent.
  const inOrder = ({ children }: Item): Item[] => children.flatMap((child) => [...inOrder(child), child]);
  const cards = Map.groupBy(inOrder(collection).filter(columnOf), columnOf);
  const columns = [...new Set([...collection.columns, ...cards.keys()])].flatMap((value) => {
    const title = valueText(collection, { type: field.type, value });
    const lines = (cards.get(value) ?? []).map((card) => `- ${withFields(collection, card, [field.name])}`);
    return title ? { title, lines } : [];
  });
  const value = field.type === "relation" ? "the column's note id" : "the column";
  return {
    view: sectionsView([...columns, leftOut(collection, new Set([...cards.values()].flat()), `no ${field.name}`)]),
    hint: `${howToAdd("a card", collection, [[field.name, value, field.type]])}; set_attributes with that moves one. ` +
      'Attachment board.json (role viewConfig) orders columns and holds empty ones: {"columns":[{"value":"Done"}]}.',
  };
}

function table(collection: Collection): CollectionView {
  const columns = definitionsIn(collection.attributes).filter(({ isSingle }) => isSingle);
  const maxDepth = Number(label(collection, "maxNestingDepth") ?? -1);
  const rowsOf = ({ children }: Item, depth: number): string[] =>
    children.flatMap((row) => [
      tableRow(["↳ ".repeat(depth) + named(row), ...columns.map((column) => valuesOf(collection, row, column))]),
      ...depth === maxDepth ? [] : rowsOf(row, depth + 1),
    ]);
  const header = ["Title", ...columns.map(({ name, alias }) => alias && alias !== name ? `${alias} (${name})` : name)];
  const cells = columns.map((
    { name, type, valueType },
  ): [string, string, string] => [
    name,
    type === "relation" ? "a note id" : valueType === "boolean" ? "true or false" : valueType ?? "text",
    type,
  ]);
  return {
    view: sectionsView([{ lines: [tableRow(header), tableRule(header.length), ...rowsOf(collection, 0)] }]),
    hint: `${howToAdd("a row", collection, cells)}; set_attributes changes a cell. A column is an inheritable label ` +
      'here, such as label:price = "promoted,single,number".',
  };
}

const EVENT_LABELS = ["startDate", "startTime", "endDate", "endTime", "recurrence"];
const DATE = /^\d{4}-\d\d-\d\d/;

/** Under `#calendarRoot`, the events are day notes and their children. */
function journalEvents(collection: Collection): Map<Item, string> {
  return new Map(
    descendantsOf(collection).flatMap((day) => {
      const date = label(day, "dateNote");
      return date ? [day, ...day.children].map((item) => [item, date] as const) : [];
    }),
  );
}

/** Each event with its time, as text that sorts by its start. */
function labelledEvents(collection: Collection): Map<Item, string> {
  return new Map(
    descendantsOf(collection).flatMap((item) => {
      const [startDate, startTime, endDate, endTime, recurrence] = EVENT_LABELS.map((name) =>
        label(item, label(item, `calendar:${name}`) ?? name) ?? label(item, name)
      );
      const isShown = DATE.test(startDate ?? "") && /^(?:\d\d:\d\d)?$/.test(startTime ?? "");
      const end = [endDate !== startDate && endDate, endTime].filter(Boolean).join(" ");
      const when = [startDate, startTime, end && `to ${end}`, recurrence && `repeats ${recurrence}`];
      return isShown ? [[item, oneLine(when.filter(Boolean).join(" "))] as const] : [];
    }),
  );
}

function calendar(collection: Collection): CollectionView {
  const isJournal = collection.attributes.some(({ name }) => /^(?:workspaceC|c)alendarRoot$/.test(name));
  const events = isJournal ? journalEvents(collection) : labelledEvents(collection);
  const sorted = [...events].sort(([, a], [, b]) => a < b ? -1 : Number(a > b));
  const months = [...Map.groupBy(sorted, ([, when]) => when.slice(0, "2000-01".length))].map(([title, inMonth]) => (
    { title, lines: inMonth.map(([item, when]) => `- ${when}: ${withFields(collection, item, EVENT_LABELS)}`) }
  ));
  if (isJournal) return { view: sectionsView(months), hint: "Add to a day: append_to_journal with its date." };
  return {
    view: sectionsView([...months, leftOut(collection, new Set(events.keys()), "no valid startDate or startTime")]),
    hint:
      `${
        howToAdd("an event", collection, [["startDate", "YYYY-MM-DD"]])
      }; optional are endDate (the last day), startTime and ` +
      "endTime (HH:MM), and recurrence (RRULE:FREQ=WEEKLY).",
  };
}

function geoMap(collection: Collection): CollectionView {
  const placeOf = (item: Item): string | undefined =>
    item.mime === "application/gpx+xml" ? "a track" : label(item, "geolocation");
  const places = descendantsOf(collection).filter(placeOf);
  const lines = places.map((item) => `- ${named(item)}: ${oneLine(placeOf(item)!)}`);
  return {
    view: sectionsView([{ lines }, leftOut(collection, new Set(places), "no geolocation")]),
    hint: `${howToAdd("a place", collection, [["geolocation", "latitude,longitude"]])}.`,
  };
}

function presentation(collection: Collection): CollectionView {
  const lines = collection.children.flatMap((slide, at) => [
    `${at + 1}. ${named(slide)}`,
    ...slide.children.map((below) => `   - ${named(below)}`),
  ]);
  return {
    view: sectionsView([{ lines }]),
    hint: `${
      howToAdd("a slide", collection)
    }, or under a slide to go below it. A slide shows its content, not its title.`,
  };
}

function list(collection: Collection): CollectionView {
  const lines = collection.children.map((item) => `- ${withFields(collection, item, [])}`);
  return { view: sectionsView([{ lines }]), hint: `${howToAdd("an item", collection)}.` };
}

const VIEWS = new Map(Object.entries({ board, table, calendar, geoMap, presentation }));

/** Any other `#viewType`, such as `list` or `grid`, lists the children. */
export function viewOfType(viewType: string | undefined): { show: typeof list; depth: number } {
  const show = VIEWS.get(viewType ?? "") ?? list;
  return { show, depth: show === list ? 1 : show === presentation ? 2 : Infinity };
}
