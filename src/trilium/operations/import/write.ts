import pLimit from "p-limit";
import { UserError } from "../../../lib/errors.ts";
import { MB } from "../../../lib/limits.ts";
import { toBytes } from "../../../lib/text.ts";
import { imageAddress } from "../../../richtext/guard/references.ts";
import * as access from "../../access/mod.ts";
import type { Bytes, NewNote } from "../../api/types.ts";
import { amendChange, applyChange, sendUnrecorded, withRollback } from "../../changes/apply.ts";
import type { TriliumChange } from "../../changes/types.ts";
import { TEXT_NOTE } from "../../formats/text.ts";
import { fingerprintOf } from "../fingerprint.ts";
import { type ImportCall, loadFile, pictureAddress, type Plan } from "./plan.ts";
import { entriesIn, type Entry, type FileEntry } from "./vault.ts";

// Only the top note's creation is recorded. Undoing it takes away all that lies below.

/** Files over this size are held in memory one at a time. */
const LARGE_BYTES = 5 * MB;

type Placed = { entry: Entry; parentNoteId: string; notePosition?: number };

/** Like `inParallel`, but after a failure or a cancellation it waits for the running tasks, so that a rollback sees all. */
async function forEach<T>(call: ImportCall, items: T[], task: (item: T) => Promise<unknown>): Promise<void> {
  const errors: unknown[] = [];
  await access.inParallel(items, async (item) => {
    if (errors.length === 0 && !call.cancelled.aborted) await task(item).catch((error) => errors.push(error));
  });
  if (errors.length > 0) throw errors[0];
  call.cancelled.throwIfAborted();
}

class Writer {
  /** The HTML that each note has been given. */
  readonly texts = new Map<string, string>();
  readonly #call: ImportCall;
  readonly #plan: Plan;
  readonly #large = pLimit(1);

  constructor(call: ImportCall, plan: Plan) {
    this.#call = call;
    this.#plan = plan;
  }

  /** The HTML, and whether it is stored later: only a PUT makes Trilium turn links into backlinks. */
  #textOf(entry: Entry): { html: string; needsPut: boolean } {
    const screened = this.#plan.texts.get(entry)?.screened;
    const html = screened?.render(new Map()) ?? "";
    return { html, needsPut: Boolean(screened?.uploads.size) || TEXT_NOTE.hasLinks!(html) };
  }

  newNote({ entry, ...place }: Placed): NewNote & { noteId: string } {
    const { html, needsPut } = this.#textOf(entry);
    const kind = this.#plan.kinds.get(entry) ?? { type: "text" };
    this.texts.set(entry.noteId, html);
    // Into an empty note, a template that the parent names would copy its own content.
    return { noteId: entry.noteId, title: entry.title, ...kind, ...place, content: needsPut ? "<p></p>" : html };
  }

  #withBytes<T>(entry: Entry, send: (bytes: Bytes, mime: string) => Promise<T>): Promise<T> {
    const { file } = entry as FileEntry;
    const task = async (): Promise<T> => {
      const { bytes, mime } = await loadFile(this.#call, file);
      if (mime !== this.#plan.kinds.get(entry)!.mime) throw new UserError(`${file.path} changed during the import.`);
      return await send(bytes, mime);
    };
    return file.size > LARGE_BYTES ? this.#large(task) : task();
  }

  /** Returns the picture's address. */
  #attach(ownerId: string, title: string, mime: string, bytes: Bytes): Promise<string> {
    return sendUnrecorded(this.#call, async (writer) => {
      const attachment = await writer.postAttachment(ownerId, { role: "image", mime, title });
      await writer.putAttachmentContent(attachment.attachmentId, bytes);
      return imageAddress(attachment);
    });
  }

  /** Gives a note its bytes, pictures, links and attributes. Every note that it refers to exists by now. */
  async fill(entry: Entry): Promise<void> {
    const { noteId } = entry;
    const put = (bytes: Bytes): Promise<void> =>
      sendUnrecorded(this.#call, (writer) => writer.putContent(noteId, bytes));
    if (this.#plan.kinds.has(entry)) await this.#withBytes(entry, put);
    const text = this.#plan.texts.get(entry);
    if (text && this.#textOf(entry).needsPut) {
      const inline = new Map<string, string>();
      for (const [src, { name, mime, bytes }] of text.screened.uploads) {
        inline.set(src, await this.#attach(noteId, name, mime, bytes));
      }
      let html = text.screened.render(inline);
      for (const picture of text.pictures) {
        const address = await this.#withBytes(
          picture,
          (bytes, mime) => this.#attach(noteId, picture.title, mime, bytes),
        );
        html = html.replaceAll(pictureAddress(picture), () => address);
      }
      await put(toBytes(html));
      this.texts.set(noteId, html);
    }
    for (const field of text?.fields ?? []) {
      await sendUnrecorded(this.#call, (writer) => writer.postAttribute({ ...field, noteId, isInheritable: false }));
    }
    this.#call.backend.indexes.noteChanged(noteId);
  }
}

/** Creates the whole tree or, after a failure, nothing. `onStep` is called twice for each note. */
export async function writeImport(call: ImportCall, top: Placed, plan: Plan, onStep: () => void): Promise<void> {
  const writer = new Writer(call, plan);
  const { noteId, title } = top.entry;
  const creation: TriliumChange<"creation"> = { kind: "creation", noteId, title, parentNoteId: top.parentNoteId };
  const below = ({ entry }: Placed): Placed[] =>
    entry.children.map((child, at) => ({ entry: child, parentNoteId: entry.noteId, notePosition: (at + 1) * 10 }));
  await withRollback(call, async () => {
    await applyChange(call, creation, (etapi) => etapi.createNote(writer.newNote(top))).then(onStep);
    for (let level = below(top); level.length > 0; level = level.flatMap(below)) {
      await forEach(
        call,
        level,
        (placed) => sendUnrecorded(call, (etapi) => etapi.createNote(writer.newNote(placed))).then(onStep),
      );
    }
    await forEach(call, entriesIn(top.entry), (entry) => writer.fill(entry).then(onStep));
  });
  amendChange(call, creation, { fingerprint: await fingerprintOf(call, await call.etapi.note(noteId), writer.texts) });
}
