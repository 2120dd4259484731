import { ifFound } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import { attachmentIdsInMarkdown } from "../../richtext/guard/references.ts";
import type { NoteKind } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";
import { visibleAttachment } from "./owned.ts";

// When a note refers to another note's attachment, Trilium copies the attachment in, which would bring a hidden one into view.

/** Trilium's ids have this many characters. A shorter one that names nothing is an example, such as `ID`. */
const ID_LENGTH = 12;
const JSON_TYPES = new Set(["mindMap", "canvas", "spreadsheet", "llmChat"]);

export interface ReferenceOptions {
  /** What the note holds now, if anything. */
  before?: string;
  /** The stored content of writable notes that the new content is taken from. What they held is not new either. */
  moved?: string;
  /** Given for a revision's content: its own attachments, which no note owns. It may also refer to what is gone. */
  trustedAttachmentIds?: Set<string>;
}

/** An attachment that is missing is refused like one that is hidden, or the difference would tell them apart. */
export async function assertMayReferTo(call: TriliumCall, ids: Set<string>, trusted?: Set<string>): Promise<void> {
  for (const id of ids.difference(trusted ?? new Set())) {
    const mayBeMissing = trusted !== undefined || id.length < ID_LENGTH;
    if (!mayBeMissing || await ifFound(call.etapi.attachment(id))) await visibleAttachment(call, id);
  }
}

/** Reads the JSON as an editor would write it back, without needless escapes. */
function attachmentIdsInJson(json: string): Set<string> {
  const text = json.replace(
    /\\(?:u([\da-f]{4})|(.))/gi,
    (_, code, sign) => sign ?? String.fromCharCode(parseInt(code, 16)),
  );
  return new Set(text.matchAll(/"attachmentId"\s*:\s*"(\w+)/g).map(([, id]) => id!)).union(
    attachmentIdsInMarkdown(text),
  );
}

/** Checks the references that `content` adds to a note of any type but text, for which there is `screenHtml`. */
export async function assertReferencesVisible(
  call: TriliumCall,
  kind: NoteKind,
  content: Uint8Array,
  { before = "", moved = "", trustedAttachmentIds }: ReferenceOptions = {},
): Promise<void> {
  const format = formatOf(kind);
  const idsIn = JSON_TYPES.has(kind.type) ? attachmentIdsInJson : format.references?.idsIn;
  if (!idsIn || format.isHtml) return;
  await assertMayReferTo(call, idsIn(toText(content)).difference(idsIn(before + moved)), trustedAttachmentIds);
}
