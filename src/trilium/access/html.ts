import { Buffer } from "node:buffer";
import type { FetchedImage } from "../../clipper/client.ts";
import { quote, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../lib/limits.ts";
import { counted } from "../../lib/text.ts";
import { attachmentIdsIn } from "../../richtext/guard/references.ts";
import type { Tag } from "../../richtext/guard/tags.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import type { TriliumCall } from "../backend.ts";
import { assertMayReferTo, type ReferenceOptions } from "./references.ts";
import { isScriptedSvg, needsScripts } from "./scripts.ts";
import { noSuchNote, visibleOwner } from "./visibility.ts";

/** Fetched or decoded images, by `src`. */
export type Images = Map<string, FetchedImage>;

export interface ScreenOptions extends Pick<ReferenceOptions, "trustedAttachmentIds" | "moved"> {
  /** Images that the caller has fetched already. Nothing else is fetched then. */
  images?: Images;
  /** Notes that the caller is about to create, and that the HTML may therefore show. */
  plannedNoteIds?: Set<string>;
}

/** HTML that may be saved, once its new images are attachments. */
export interface Screened {
  uploads: Images;
  /** With each new image pointing at its address, or made a link if it has none. */
  render(addresses: Map<string, string>): string;
}

const PLACEHOLDER_ID = "_";

/** We store inline images ourselves: Trilium would drop their `alt`, and dies if their note is deleted within 5 s. */
function decodeInline(src: string): FetchedImage | undefined {
  const [prefix, mime, subtype] = /^data:(image\/([a-z]+)[\w+.-]*);base64,/i.exec(src) ?? [];
  if (!prefix) return undefined;
  const bytes = new Uint8Array(Buffer.from(src.slice(prefix.length), "base64"));
  return { bytes, mime: mime!.toLowerCase(), name: `image.${subtype!.toLowerCase()}` };
}

async function gatherImages(call: TriliumCall, sources: string[], options: ScreenOptions): Promise<Images> {
  const fetched = options.images
    ? { images: options.images, warnings: [] }
    : await call.backend.clipper.namedImages(sources, call.signal);
  for (const warning of fetched.warnings) call.notices.add(warning);
  const uploads = new Map<string, FetchedImage>();
  for (const src of sources) {
    const image = fetched.images.get(src) ?? decodeInline(src);
    if (image && (call.grant.allowScripts || !await isScriptedSvg(image.mime, image.bytes))) uploads.set(src, image);
  }
  if (uploads.size < sources.length) {
    call.notices.add(
      `${
        counted(sources.length - uploads.size, "image")
      } became a link, or was left out of a link preview: an outside image is stored only if ` +
        "CLIP_ALLOWED_HOSTS names its host and it holds no script.",
    );
  }
  return uploads;
}

type ReferredIds = { attachmentIds: Set<string>; noteIds: Set<string> };

/**
 * Trilium copies in any attachment that saved HTML refers to, and its UI shows any note that is included. What is missing
 * is refused like what is hidden, or the difference would tell them apart.
 */
async function assertNothingPulledIn(call: TriliumCall, added: ReferredIds, trusted?: Set<string>): Promise<void> {
  await assertMayReferTo(call, added.attachmentIds.difference(new Set([PLACEHOLDER_ID])), trusted);
  for (const id of added.noteIds) {
    if (!trusted || await call.notes.get(id)) await visibleOwner(call, id, noSuchNote(id));
  }
}

/** Only tags count: whatever else Trilium would take for a reference has been escaped or refused. */
function attachedIn(html: string, tags: Tag[]): Set<string> {
  return new Set(tags.flatMap(({ start, end }) => [...attachmentIdsIn(html.slice(start, end))]));
}

/** `before` is the HTML that the note holds now, if any. */
type ScreenRequest = ScreenOptions & { before?: string };

/** Checks what `written` adds to `before`. What the owner already had in the note is left as it is. */
export async function screenHtml(call: TriliumCall, written: string, options: ScreenRequest): Promise<Screened> {
  const before = (options.before ?? "") + (options.moved ?? "");
  if (written.length > Math.max(EDIT_BYTES, before.length)) {
    throw new UserError(`A text note may hold ${formatBytes(EDIT_BYTES)} at most. Split it, or store it as a file.`);
  }
  const richtext = await loadRichtext();
  const assertInert = (content: string, tags: Tag[]): void => {
    const active = !call.grant.allowScripts && richtext.newActiveContent(content, tags, before);
    if (active) throw needsScripts(`The content has ${active} outside a code block`);
  };
  const writtenTags = richtext.tagsOf(written);
  const linked = richtext.keepOutsideAnchors(written, writtenTags);
  const linkedTags = linked === written ? writtenTags : richtext.tagsOf(linked);
  const html = richtext.escapeStrayAddresses(linked, linkedTags, before);
  const tags = html === linked ? linkedTags : richtext.tagsOf(html);
  assertInert(html, tags);

  const images = richtext.newImages(tags, before);
  const uploads = await gatherImages(call, [...new Set(images.map(({ src }) => src))], options);
  const render = (addresses: Map<string, string>): string => richtext.replaceImages(html, images, addresses);

  const draft = render(new Map([...uploads.keys()].map((src) => [src, `api/attachments/${PLACEHOLDER_ID}/image`])));
  // What counts is what is sent, and taking an image out of broken markup can change how the rest is read.
  const draftTags = draft === html ? tags : richtext.tagsOf(draft);
  if (draft !== html) assertInert(draft, draftTags);
  const rewritten = richtext.newlyRewritten(draft, draftTags, before);
  if (rewritten) {
    throw new UserError(
      `Trilium would turn ${quote(rewritten)} into other markup. Mend the tag; ` +
        "for a file, use create_attachment in place of a data: link.",
    );
  }
  const [smuggled] = richtext.fetchedAddressesIn(draft).difference(richtext.fetchedAddressesIn(before));
  if (smuggled) {
    throw new UserError(
      `Trilium would fetch ${quote(smuggled)}, which stands in a comment or a malformed image tag. Remove it.`,
    );
  }
  const attached = attachedIn(draft, draftTags);
  const embedded = new Set([...richtext.embeddedNoteIds(draftTags)].filter((id) => !options.plannedNoteIds?.has(id)));
  await assertNothingPulledIn(call, {
    attachmentIds: attached.size === 0 ? attached : attached.difference(attachedIn(before, richtext.tagsOf(before))),
    noteIds: embedded.size === 0 ? embedded : embedded.difference(richtext.embeddedNoteIds(richtext.tagsOf(before))),
  }, options.trustedAttachmentIds);
  return { uploads, render };
}
