import type { NoteFormat } from "./format.ts";
import { jsonNote, valuesOf } from "./json.ts";

export const CANVAS_NOTE: NoteFormat = { ...jsonNote("canvas"), searchText: (json) => valuesOf(json, "text") };
