import type { NoteFormat } from "./format.ts";
import { jsonNote } from "./json.ts";

export const RELATION_MAP_NOTE: NoteFormat = { ...jsonNote("relationMap"), hasLinks: () => true };
