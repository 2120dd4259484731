import type { Source } from "../../richtext/source.ts";
import { BackendError, UserError } from "../../lib/errors.ts";
import { mapPooled } from "../../lib/pool.ts";
import type { Change } from "../../trilium/operations/write_content.ts";
import type { ToolContext } from "../define.ts";
import { loadContent, sourceOf } from "./source.ts";

/** Some clients drop the server's instructions, so the descriptions teach it too. */
export const SYNTAX =
  "Markdown has - [ ] tasks, pipe tables, > [!TIP] boxes, $maths$, [^1] footnotes, ![[noteId]] to " +
  "include a note, and HTML tags for the rest. [Its title](#root/noteId) links a note and follows renames; " +
  "other words stay as written.";

const LOOKUPS_AT_ONCE = 6;
const MAX_LOOKUPS = 1_000;

async function titlesOf(targets: string[], { trilium, operation }: ToolContext): Promise<Map<string, string>> {
  const titles = new Map<string, string>();
  await mapPooled(targets.slice(0, MAX_LOOKUPS), LOOKUPS_AT_ONCE, async (target) => {
    const [noteId, attachmentId] = target.split("/");
    try {
      titles.set(target, (await (attachmentId ? trilium.getAttachment(attachmentId) : trilium.getNote(noteId!))).title);
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof BackendError) throw error;
      operation.notices.add(
        `The link to ${attachmentId ?? noteId} leads to no ${attachmentId ? "attachment" : "note"} that you can read.`,
      );
    }
  });
  return titles;
}

/** HTML made from Markdown, with each new link showing the words that it was given. */
export async function withLinkWords(before: string, after: string, context: ToolContext): Promise<string> {
  return await (await loadContent()).keepLinkWords(before, after, (targets) => titlesOf(targets, context));
}

/** A change of a note that is made in its Markdown view. */
export function inMarkdown(context: ToolContext, change: (source: Source) => string): Change {
  return async (stored, note) => {
    const source = sourceOf(note, stored);
    const content = change(source);
    return source.kind === "html" ? await withLinkWords(stored, content, context) : content;
  };
}
