import type { NoteFormat } from "./format.ts";
import { jsonNote, valuesOf } from "./json.ts";

export const MIND_MAP_NOTE: NoteFormat = {
  ...jsonNote("mindMap"),
  searchText: (json) => valuesOf(json, "topic"),
  scriptIn: (json) =>
    /dangerouslySetInnerHTML|javascript:|\\u00[2-7]/i.test(json)
      ? "The mind map holds raw HTML or a javascript: address"
      : undefined,
};
