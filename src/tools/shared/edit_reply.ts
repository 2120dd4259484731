import type { Trilium } from "../../trilium/mod.ts";
import type { Written } from "../../trilium/operations/write_content.ts";
import type { Fields, Reply } from "../define.ts";

/** What an edit did, or would do, with a short diff. */
export async function editReply(
  trilium: Trilium,
  written: Written,
  dryRun: boolean,
  fields: Fields = {},
): Promise<Reply> {
  const { changed, contentHash } = written;
  return {
    fields: { dryRun: dryRun || undefined, ...fields, changed: changed ? undefined : false, contentHash },
    text: changed ? await trilium.diffOf(written) : undefined,
  };
}
