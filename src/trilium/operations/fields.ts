import { UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { labelOf, ownedAttributes } from "../api/attributes.ts";
import { type Definition, definitionsIn, isNamesake } from "../api/definitions.ts";
import { hasTimeOfDay, typedValue } from "../api/label_values.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import type { AttributePattern } from "./attributes.ts";
import { boardColumns } from "./collections.ts";
import { oncePerCall } from "./once_per_call.ts";

// A field is an attribute that a definition describes, or that a collection above the note reads.

export interface Field extends Pick<Definition, "type" | "name" | "isSingle" | "valueType" | "inverse"> {
  /** The board whose columns are this field's values. */
  board?: Note;
  /** Of a calendar's date: the label that holds its time of day. */
  timeLabel?: string;
}

export function viewTypeOf(note: Note): string | undefined {
  return note.type === "book" || note.type === "search" ? labelOf(note, "viewType")?.value : undefined;
}

/** The visible collections at and above a note, nearest first. */
function collectionsFrom(call: TriliumCall, noteId: string): Promise<Note[]> {
  return oncePerCall(call, `collections ${noteId}`, async () => {
    const collections: Note[] = [];
    const ids = new Set([noteId]);
    for (const id of ids) {
      const note = id === "root" ? undefined : await call.notes.get(id);
      if (!note) continue;
      for (const parentId of note.parentNoteIds) ids.add(parentId);
      if (viewTypeOf(note) && await access.isVisible(call, note)) collections.push(await access.shownNote(call, note));
    }
    return collections;
  });
}

/** The attribute by which a board sorts its cards into columns. */
export function groupingOf(board: Note): Pick<Attribute, "type" | "name"> {
  const groupBy = labelOf(board, "board:groupBy")?.value.trim() || "status";
  return { type: groupBy.startsWith("~") ? "relation" : "label", name: groupBy.replace(/^[#~]/, "") };
}

function fieldsReadBy(collection: Note, note: Pick<Note, "attributes">): Field[] {
  const label = (name: string, valueType: string): Field => ({ type: "label", name, valueType, isSingle: true });
  const renamed = (name: string): string => labelOf(note, `calendar:${name}`)?.value.replace(/^#/, "") || name;
  switch (viewTypeOf(collection)) {
    case "board":
      return [{ ...groupingOf(collection), isSingle: true, board: collection }];
    case "table":
      return definitionsIn(collection.attributes).map((definition) => ({ ...definition, inverse: undefined }));
    case "geoMap":
      return [label("geolocation", "geolocation")];
    case "calendar":
      return [
        ...["start", "end"].flatMap((end) => [
          { ...label(renamed(`${end}Date`), "date"), timeLabel: renamed(`${end}Time`) },
          label(renamed(`${end}Time`), "time"),
        ]),
        label(renamed("recurrence"), "recurrence"),
      ];
    default:
      return [];
  }
}

/** Finds the field of an attribute of `note`. `coming` are attributes that the note is about to get. */
export async function fieldsOf(
  call: TriliumCall,
  note: Note,
  coming: AttributePattern[] = [],
): Promise<(attribute: AttributePattern) => Field | undefined> {
  const attributes = await access.shownAttributes(call, note);
  const collections = (await Promise.all(note.parentNoteIds.map((id) => collectionsFrom(call, id)))).flat();
  const defined: Field[] = definitionsIn([...coming, ...attributes]);
  const read = collections.flatMap((collection) =>
    // A table's columns give way to the row's own definitions.
    fieldsReadBy(collection, { attributes })
      .filter((field) => viewTypeOf(collection) !== "table" || !defined.some((each) => isNamesake(each, field)))
  );
  return (attribute) => {
    const [definition, needed] = [defined, read].map((fields) => fields.find((each) => isNamesake(each, attribute)));
    return definition && needed ? { ...definition, ...needed } : definition ?? needed;
  };
}

/** The columns in a board's settings, and those that only its cards name. */
function columnsOf(call: TriliumCall, board: Note, field: Field): Promise<string[]> {
  return oncePerCall(call, `columns ${board.noteId}`, async () => {
    const listed = await boardColumns(call, board.noteId);
    const cards: Note[] = [];
    for (const card of await access.subtreeOf(call, board)) if (await access.isVisible(call, card)) cards.push(card);
    return [...listed, ...cards.flatMap(ownedAttributes).filter((each) => isNamesake(each, field)).map((a) => a.value)];
  });
}

/** Trilium would open a second column for another spelling. */
async function columnFor(call: TriliumCall, field: Field, value: string): Promise<string> {
  const columns = await columnsOf(call, field.board!, field);
  const fold = (text: string): string => text.trim().replace(/\s+/g, " ").toLowerCase();
  if (columns.includes(value)) return value;
  const column = columns.find((each) => fold(each) === fold(value));
  if (column === undefined) columns.push(value.trim());
  return column ?? value.trim();
}

export type FittedAttribute = AttributePattern & { value: string; field?: Field };

/** The attributes as their fields need them. Throws a `UserError` for one that does not fit. */
export async function fitToFields(
  call: TriliumCall,
  note: Note,
  wanted: AttributePattern[],
): Promise<FittedAttribute[]> {
  if (wanted.length === 0) return [];
  const fieldOf = await fieldsOf(call, note, wanted);
  const { timeZone } = call.backend;
  const fitted: FittedAttribute[] = [];
  for (const given of wanted) {
    const field = fieldOf(given);
    const name = field?.name ?? given.name;
    let value = given.value ?? "";
    if (field?.timeLabel && hasTimeOfDay(value)) {
      const [day, time] = typedValue({ name, value, valueType: "datetime" }, timeZone).split("T");
      const timeLabel = { type: "label", name: field.timeLabel, value: time! } as const;
      fitted.push({ ...timeLabel, field: fieldOf(timeLabel) });
      value = day!;
    }
    if (field?.type === "label") value = typedValue({ ...field, value }, timeZone);
    if (field?.type === "label" && field.board) value = await columnFor(call, field, value);
    if (value !== (given.value ?? "")) call.notices.add(`#${name} is stored as ${JSON.stringify(value)}.`);
    fitted.push({ ...given, name, value, field });
  }
  for (const each of fitted) {
    if (each.field?.isSingle && fitted.some((other) => isNamesake(other, each) && other.value !== each.value)) {
      throw new UserError(`Here ${each.type === "label" ? "#" : "~"}${each.name} takes one value, and two were given.`);
    }
  }
  return fitted;
}
