import { UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import type { Addition } from "../../richtext/mod.ts";
import { EMPTY_BLOB_ID, isText } from "../api/content.ts";
import type { Attachment, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";
import { isMarkdownNote, type Repointing, repointLinks } from "../formats/note_links.ts";
import { assertCopyable, type Copies, referToCopies } from "./copies.ts";
import { htmlOfMarkdownNote, isCode, languageOf } from "./retype.ts";
import { storedContent } from "./stored_content.ts";

// The content and attachments of a merged note.

export interface MergedContent {
  /** The attachments to copy into the target. */
  attachments: Attachment[];
  /** The content that moves as it is, and so has been screened before. */
  moved: string;
  /** The target's new content. Absent where it stays as it is. */
  render?(stored: string, copies: Copies): string;
}

const INCLUDE = /<(section|figure) class="include-note[^<>]*\sdata-note-id="(\w+)"[^<>]*>(?:&nbsp;|\s)*<\/\1>/g;

/** These have no content, yet are not empty: an attribute holds their address, query or script. */
const SHOWS_BY_ATTRIBUTE = new Set(["webView", "search", "render"]);

async function textOf(call: TriliumCall, note: Note): Promise<string | undefined> {
  if (note.blobId === EMPTY_BLOB_ID) return "";
  return isText(note) ? toText(await storedContent(call, note)) : undefined;
}

/** The source's content in the target's format. Only conversions that lose nothing are made. */
async function converted(source: Note, text: string | undefined, target: Note): Promise<string> {
  const { codeBlock } = await loadRichtext();
  if (text !== undefined && formatOf(target).isHtml) {
    if (formatOf(source).isHtml) return text;
    if (isMarkdownNote(source)) return await htmlOfMarkdownNote(text);
    if (isCode(source)) return codeBlock(languageOf(source), text);
  }
  const isAlike = source.mime === target.mime || (isMarkdownNote(source) && isMarkdownNote(target));
  if (text !== undefined && source.type === "code" && target.type === "code" && isAlike) return text;
  const kindOf = ({ type, mime }: Note): string => type === "code" ? mime : type;
  throw new UserError(
    `The content of note ${source.noteId} (${kindOf(source)}) cannot be appended to ${target.noteId} (${
      kindOf(target)
    }). ` +
      "Merge text and code into a text note, or put the note under the other with move_notes.",
  );
}

/** Throws a `UserError` where content would be lost. Writes nothing. */
export async function planContent(call: TriliumCall, sources: Note[], target: Note): Promise<MergedContent> {
  const richtext = await loadRichtext();
  const { isHtml, references } = formatOf(target);
  const stored = await textOf(call, target) ?? "";
  const assertClosed = ({ noteId }: Note, html: string): void => {
    if (!isHtml || richtext.endsOutsideMarkup(html)) return;
    throw new UserError(
      `Note ${noteId} ends inside a tag or comment, which would swallow what follows. Mend its HTML.`,
    );
  };
  assertClosed(target, stored);
  const additions: Addition[] = [];
  const attachments: Attachment[] = [];
  let moved = "";
  for (const source of sources) {
    if (SHOWS_BY_ATTRIBUTE.has(source.type)) {
      throw new UserError(
        `Note ${source.noteId} is of type ${source.type}, and what it shows would be lost in a merge. Put it under the ` +
          "other with move_notes.",
      );
    }
    const text = await textOf(call, source);
    const used = formatOf(source).references?.idsIn(text ?? "");
    // A collection's view settings mean nothing on another note, and an unused file on its way out is left to go.
    attachments.push(
      ...(await call.etapi.attachments(source.noteId)).filter((each) =>
        each.role !== "viewConfig" && (!each.utcDateScheduledForErasureSince || used?.has(each.attachmentId))
      ),
    );
    const isNamesake = source.title.trim().toLowerCase() === target.title.trim().toLowerCase();
    if (text !== undefined && /^(?:\s|&nbsp;|<\/?p>)*$/.test(text)) {
      // The title is all that such a note says, unless it is a folder's name.
      const isJotting = !isNamesake && source.childNoteIds.length === 0 && formatOf(source).open;
      if (isJotting && (isHtml || isMarkdownNote(target))) additions.push({ title: source.title, content: "" });
      continue;
    }
    const content = await converted(source, text, target);
    assertClosed(source, content);
    if (source.type === target.type) moved += content;
    additions.push({ title: isNamesake ? undefined : source.title, content });
  }
  assertCopyable(attachments);
  if (additions.length === 0 && !references) return { attachments, moved };

  const repointing: Repointing = { from: new Set(sources.map(({ noteId }) => noteId)), to: target.noteId };
  const kind = isHtml ? "html" : isMarkdownNote(target) ? "markdown" : "text";
  const render = (content: string, copies: Copies): string => {
    let joined = referToCopies(richtext.joinContent({ kind, content }, additions), copies);
    // The note would include itself.
    if (isHtml) {
      joined = joined.replace(
        INCLUDE,
        (include, _, id) => repointing.from.has(id) || id === target.noteId ? "" : include,
      );
    }
    joined = repointLinks(target, joined, repointing);
    const used = references?.idsIn(joined);
    const unused = [...copies.values()].filter(({ attachmentId }) => !used?.has(attachmentId));
    return references && unused.length > 0 ? references.link(joined, unused) : joined;
  };
  return { attachments, moved, render };
}
