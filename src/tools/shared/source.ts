import type { Source } from "../../richtext/source.ts";
import { UserError } from "../../lib/errors.ts";
import { isText } from "../../trilium/api/mime.ts";

interface Kind {
  noteId: string;
  type: string;
  mime: string;
}

/** The converters, which take a while to load and so wait for their first use. */
export function loadContent(): Promise<typeof import("../../richtext/mod.ts")> {
  return import("../../richtext/mod.ts");
}

const DESCRIPTIONS: Record<string, string> = {
  book: "a collection, which shows its children; get_tree lists them",
  search: "a saved search; its query is the label #searchString",
  render: "a page that a script draws",
  webView: "a web view; its address is the label #webViewSrc",
  noteMap: "a map that Trilium draws from the tree and its links",
  launcher: "a button of Trilium's launch bar",
  contentWidget: "a page of Trilium's own interface",
};

/** What a note is, if it has no text of its own. */
export function withoutText({ type, mime }: Kind): string | undefined {
  if (!isText({ type, mime })) return `a binary ${type} (${mime})`;
  return Object.hasOwn(DESCRIPTIONS, type) ? DESCRIPTIONS[type] : undefined;
}

export function sourceOf(note: Kind, content: string): Source {
  const description = withoutText(note);
  if (description) throw new UserError(`Note ${note.noteId} has no text of its own: it is ${description}.`);
  return { kind: note.type === "text" ? "html" : /markdown|gfm/.test(note.mime) ? "markdown" : "text", content };
}
