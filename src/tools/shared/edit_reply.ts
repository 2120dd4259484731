import type { Written } from "../../trilium/operations/write_content.ts";
import type { Fields, Reply } from "../define.ts";
import { loadContent, sourceOf } from "./source.ts";

/** What an edit did, or would do, with a short diff. */
export async function editReply(
  { note, changed, before, after, contentHash }: Written,
  dryRun: boolean,
  fields: Fields = {},
): Promise<Reply> {
  const { shortDiff } = await loadContent();
  return {
    fields: { dryRun: dryRun || undefined, ...fields, changed: changed ? undefined : false, contentHash },
    text: changed ? shortDiff(sourceOf(note, before), sourceOf(note, after)) : undefined,
  };
}
