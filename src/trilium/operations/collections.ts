import { z } from "zod";
import { BackendError, quote, UserError } from "../../lib/errors.ts";
import { counted, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { isLabelOn, isLink, labelOf, ownedAttributes, withoutPassword } from "../api/attributes.ts";
import { isSystemId } from "../api/ids.ts";
import { parseOrderKey, parseQuery } from "../api/query/parse.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { type CollectionView, descendantsOf, type Item, label } from "../formats/collections/collection.ts";
import { named, sectionsView } from "../formats/collections/collection.ts";
import { viewOfType } from "../formats/collections/views.ts";
import { readJson } from "../formats/json.ts";
import { mappedNoteIds, RELATION_MAP_HINT } from "../formats/relation_map.ts";
import { oneLine } from "../formats/rendered.ts";
import { matchingNotes } from "../search/find.ts";
import { childIdsInOrder } from "./child_order.ts";
import { groupingOf } from "./fields.ts";

// Notes that show other notes: collections, saved searches and relation maps. Each shows only those that are visible.

const BoardJson = z.looseObject({ columns: z.array(z.looseObject({ value: z.string() })) });

async function visibleAmong(call: TriliumCall, noteIds: Iterable<string>): Promise<Note[]> {
  const notes = await access.notesById(call, [...new Set(noteIds)].filter((id) => /^\w{1,128}$/.test(id)));
  const verdicts = await access.inParallel(notes, (note) => access.isVisible(call, note));
  return notes.filter((_, at) => verdicts[at]);
}

/** Trilium's own templates, which make a note a board and the like, lie outside any root but hold nothing of the user's. */
async function attributesOf(call: TriliumCall, note: Note): Promise<Attribute[]> {
  const shown = new Set(await access.shownAttributes(call, note));
  const attributes = note.attributes.filter((each) => !isLink(each) && (shown.has(each) || isSystemId(each.noteId)));
  // ETAPI lists each owner's attributes as they were made, and the UI by position.
  return [...Map.groupBy(attributes.map(withoutPassword), ({ noteId }) => noteId).values()]
    .flatMap((owned) => owned.sort((a, b) => a.position - b.position));
}

/** The note with its visible descendants, down to `depth`. */
async function itemOf(call: TriliumCall, top: Note, depth: number): Promise<Item> {
  // One search in place of a request for each note.
  if (depth > 2) await access.subtreeOf(call, top);
  const withArchived = isLabelOn(top, "includeArchived");
  const seen = new Set([top.noteId]);
  let archived = 0;
  const load = async (note: Note, level: number): Promise<Item> => {
    const ids = level < depth && note.type !== "search"
      ? (await childIdsInOrder(call, note)).filter((id) => !seen.has(id))
      : [];
    for (const id of ids) seen.add(id);
    const children: Item[] = [];
    for (const child of await visibleAmong(call, ids)) {
      if (withArchived || !labelOf(child, "archived")) children.push(await load(child, level + 1));
      else archived++;
    }
    const { noteId, title, mime } = note;
    return { noteId, title, mime, attributes: await attributesOf(call, note), children };
  };
  const item = await load(top, 0);
  if (archived > 0) call.notices.add(`Left out: ${counted(archived, "archived note")}. get_tree lists all.`);
  return item;
}

export async function boardColumns(call: TriliumCall, noteId: string): Promise<string[]> {
  const file = (await call.etapi.attachments(noteId))
    .find(({ role, title }) => role === "viewConfig" && title === "board.json");
  const settings = file && readJson(BoardJson, toText(await call.etapi.attachmentContent(file.attachmentId)));
  return settings?.columns.map(({ value }) => value) ?? [];
}

async function collectionView(call: TriliumCall, note: Note): Promise<CollectionView> {
  const viewType = label({ attributes: await attributesOf(call, note) }, "viewType");
  const { show, depth } = viewOfType(viewType);
  const item = await itemOf(call, note, depth);
  const columns = viewType === "board" ? await boardColumns(call, note.noteId) : [];
  const targetIds = descendantsOf(item).flatMap(({ attributes }) => attributes)
    .filter(({ type }) => type === "relation").map(({ value }) => value);
  const grouping = groupingOf({ ...note, attributes: item.attributes });
  const targets = await visibleAmong(call, [...targetIds, ...grouping.type === "relation" ? columns : []]);
  return show({ ...item, grouping, columns, titles: new Map(targets.map(({ noteId, title }) => [noteId, title])) });
}

/** Runs the query as search_notes would. A `~searchScript` is never run. */
async function hitsOf(call: TriliumCall, note: Note, settings: Pick<Item, "attributes">): Promise<Note[]> {
  const relation = (name: string): string | undefined =>
    note.attributes.find((each) => each.type === "relation" && each.name === name)?.value;
  if (relation("searchScript")) throw new UserError("A script finds its hits, and only Trilium runs that.");
  const ancestorNoteId = relation("ancestor");
  const [ancestor] = await visibleAmong(call, ancestorNoteId ? [ancestorNoteId] : []);
  if (ancestorNoteId && ancestorNoteId !== "root" && !ancestor) return [];

  const query = parseQuery(label(settings, "searchString") ?? "*");
  const orderBy = label(settings, "orderBy");
  try {
    if (orderBy && orderBy !== "relevancy") {
      query.order = [{ key: parseOrderKey(orderBy), descending: label(settings, "orderDirection") === "desc" }];
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    call.notices.add(`Trilium orders these hits by ${quote(orderBy!)}, which is not done here.`);
  }
  const hits = await matchingNotes(call, query, {
    ancestorNoteId,
    ancestorDepth: label(settings, "ancestorDepth"),
    fastSearch: labelOf(settings, "fastSearch") !== undefined,
    includeArchivedNotes: labelOf(settings, "includeArchivedNotes") !== undefined,
  });
  return hits.filter(({ noteId }) => noteId !== note.noteId).slice(0, Number(label(settings, "limit")) || undefined);
}

async function savedSearchView(call: TriliumCall, note: Note): Promise<CollectionView> {
  const hint = "A note is listed when it matches #searchString; set_attributes changes that query.";
  try {
    const hits = await hitsOf(call, note, { attributes: await attributesOf(call, note) });
    const lines = [
      `${counted(hits.length, "hit")}${hits.length > 0 ? ":" : "."}`,
      ...hits.map((hit) => `- ${named(hit)}`),
    ];
    return { view: sectionsView([{ lines }]), hint };
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof BackendError) throw error;
    return { view: sectionsView([{ lines: [`(This saved search cannot be run here. ${error.message})`] }]), hint };
  }
}

async function relationMapView(call: TriliumCall, noteIds: string[]): Promise<CollectionView> {
  const notes = new Map((await visibleAmong(call, noteIds)).map((note) => [note.noteId, note]));
  const relations = [...notes.values()].flatMap((note) =>
    ownedAttributes(note).filter((each) => each.type === "relation" && !isLink(each) && notes.has(each.value))
      .map(({ name, value }) => `- ${oneLine(note.title)} ~${name} ${oneLine(notes.get(value)!.title)}`)
  );
  const view = sectionsView([
    { title: "Notes", lines: [...notes.values()].map((note) => `- ${named(note)}`) },
    { title: "Relations", lines: relations },
  ]);
  return { view, hint: RELATION_MAP_HINT };
}

/** Undefined for a note that shows only its own content. */
export async function viewOfOtherNotes(
  call: TriliumCall,
  note: Note,
  text: string,
): Promise<CollectionView | undefined> {
  const { noteId, type } = note;
  // `note` may have been filtered, and lack the settings that it has from Trilium's templates.
  if (type === "book") return await collectionView(call, await access.visibleNote(call, noteId));
  if (type === "search") return await savedSearchView(call, await access.visibleNote(call, noteId));
  const noteIds = type === "relationMap" ? mappedNoteIds(text) : undefined;
  return noteIds && await relationMapView(call, noteIds);
}

/** Tells the maker of a collection how to fill it. */
export async function noticeHowToAdd(call: TriliumCall, noteId: string): Promise<void> {
  for (const note of await visibleAmong(call, [noteId])) call.notices.add((await collectionView(call, note)).hint);
}
