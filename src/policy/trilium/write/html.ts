import { Buffer } from "node:buffer";
import type { FetchedImage } from "../../../clipper/client.ts";
import { attachmentIdsIn, embeddedNoteIdsIn, unstoredImagesIn } from "../../../content/guard/references.ts";
import { ifFound, quote, UserError } from "../../../core/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../../core/limits.ts";
import { counted } from "../../../core/text.ts";
import { isScriptedSvg, needsScripts } from "../access/scripts.ts";
import { isVisible, noSuchNote } from "../access/visibility.ts";
import { visibleAttachment } from "../read/content.ts";
import type { Session } from "../session.ts";

export interface ScreenOptions {
  /** Images that the caller has fetched already, by `src`. Nothing else is fetched then. */
  images?: Map<string, FetchedImage>;
  /** Attachments that may be referred to although no visible note owns them. */
  trustedAttachmentIds?: Set<string>;
}

/** HTML that may be saved, once its new images are attachments. */
export interface Screened {
  uploads: Map<string, FetchedImage>;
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

async function gatherImages(session: Session, sources: string[], options: ScreenOptions): Promise<Screened["uploads"]> {
  const { clipper, settings } = session.connection;
  const fetched = options.images
    ? { images: options.images, warnings: [] }
    : await clipper.namedImages(sources, session.call.signal);
  for (const warning of fetched.warnings) session.notice(warning);
  const uploads = new Map<string, FetchedImage>();
  for (const src of sources) {
    const image = fetched.images.get(src) ?? decodeInline(src);
    if (image && (settings.allowScripts || !await isScriptedSvg(image.mime, image.bytes))) uploads.set(src, image);
  }
  if (uploads.size < sources.length) {
    session.notice(
      `${counted(sources.length - uploads.size, "image")} became a link: an outside image is stored only if ` +
        "CLIP_ALLOWED_HOSTS names its host and it holds no script.",
    );
  }
  return uploads;
}

/** Trilium copies in any attachment that saved HTML refers to, and its UI shows any note that is included. */
async function assertNothingPulledIn(
  session: Session,
  html: string,
  before: string,
  trusted: Set<string>,
): Promise<void> {
  const known = attachmentIdsIn(before).union(trusted).add(PLACEHOLDER_ID);
  for (const id of attachmentIdsIn(html).difference(known)) {
    if (await ifFound(session.etapi.attachment(id))) await visibleAttachment(session, id);
  }
  for (const id of embeddedNoteIdsIn(html).difference(embeddedNoteIdsIn(before))) {
    const note = await session.lookup(id);
    if (note && !await isVisible(session, note)) throw noSuchNote(id);
  }
}

/** Checks what `html` adds to `before`. What the owner already had in the note is left as it is. */
export async function screenHtml(
  session: Session,
  html: string,
  before: string,
  options: ScreenOptions = {},
): Promise<Screened> {
  if (html.length > Math.max(EDIT_BYTES, before.length)) {
    throw new UserError(`A text note may hold ${formatBytes(EDIT_BYTES)} at most. Split it, or store it as a file.`);
  }
  const guard = await import("../../../content/guard/mod.ts");
  const tags = guard.tagsOf(html);
  const active = !session.connection.settings.allowScripts && guard.newActiveContent(html, tags, before);
  if (active) throw needsScripts(`The content has ${active} outside a code block`);

  const images = guard.newImages(tags, before);
  const uploads = await gatherImages(session, [...new Set(images.map(({ src }) => src))], options);
  const render = (addresses: Map<string, string>): string => guard.replaceImages(html, images, addresses);

  const draft = render(new Map([...uploads.keys()].map((src) => [src, `api/attachments/${PLACEHOLDER_ID}/image`])));
  const [smuggled] = unstoredImagesIn(draft).difference(unstoredImagesIn(before));
  if (smuggled) {
    throw new UserError(
      `Trilium would fetch ${quote(smuggled)}, which stands in a comment or a malformed image tag. Remove it.`,
    );
  }
  await assertNothingPulledIn(session, draft, before, options.trustedAttachmentIds ?? new Set());
  return { uploads, render };
}
