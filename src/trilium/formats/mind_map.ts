import type { NoteFormat } from "./format.ts";
import { jsonNote, valuesOf } from "./json.ts";

export const MIND_MAP_NOTE: NoteFormat = {
  ...jsonNote("mindMap"),
  searchText: (json) => valuesOf(json, "topic"),
};
