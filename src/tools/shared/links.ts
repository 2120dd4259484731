import { pageOfList } from "../../lib/paging.ts";
import type { Note } from "../../trilium/api/types.ts";
import type { DeadLink } from "../../trilium/operations/check_links.ts";
import type { Deleted } from "../../trilium/operations/delete.ts";
import type { Backlink } from "../../trilium/operations/referrers.ts";

// How results name notes, and the links between them.

const LIST_TOKENS = 700;

/** As many of the items as fit one field, and a count of the rest. */
export function listed(items: string[], separator: string): string | undefined {
  const shortened = items.map((item) => item.length > 500 ? `${item.slice(0, 500)}…` : item);
  const { results, total } = pageOfList(shortened, { budget: LIST_TOKENS });
  return [...results, ...total > results.length ? [`and ${total - results.length} more`] : []].join(separator) ||
    undefined;
}

export function nameOf({ title, noteId }: Pick<Note, "noteId" | "title">): string {
  return `${title.replace(/\s+/g, " ").slice(0, 200)} (${noteId})`;
}

export function backlinkList(backlinks: Backlink[]): string | undefined {
  return listed(backlinks.map((each) => [nameOf(each), ...each.relations.map((name) => `~${name}`)].join(" ")), "; ");
}

export function deadLinkList(links: DeadLink[]): string | undefined {
  const names = links.map((link) =>
    link.kind === "attachment" ? `attachment ${link.attachmentId}` : `${link.kind} #root/${link.noteId}`
  );
  return listed(names, ", ");
}

export function deletionJson({ removedFrom = [], referrers = [], ...deleted }: Deleted): object {
  return { ...deleted, removedFrom: listed(removedFrom.map(nameOf), "; "), brokenLinksIn: backlinkList(referrers) };
}
