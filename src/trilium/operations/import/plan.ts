import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { decodeText } from "../../../lib/decode.ts";
import { BackendError, UserError } from "../../../lib/errors.ts";
import type { FilesDir, ListedFile } from "../../../lib/files_dir.ts";
import { EDIT_BYTES } from "../../../lib/limits.ts";
import { mimeOfFile, pictureMimeOf } from "../../../lib/mime.ts";
import { codeTest } from "../../../richtext/markdown/code_ranges.ts";
import { plainTextToHtml } from "../../../richtext/mod.ts";
import * as access from "../../access/mod.ts";
import { isText } from "../../api/content.ts";
import type { Bytes, Note, NoteKind } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { assertValidContent } from "../write_content.ts";
import { frontMatterOf, type Property } from "./front_matter.ts";
import { inertField, type NewField, tagField } from "./labels.ts";
import { convert, parseWikiLink, type Resolver } from "./links.ts";
import { Report } from "./report.ts";
import { entriesIn, type Entry, type FileEntry, fileEntry, isMarkdown, type Vault } from "./vault.ts";

// Reads, converts and checks every file, before anything is written.

export interface PlannedText {
  screened: access.Screened;
  fields: NewField[];
  /** The pictures that only this note shows, which become its attachments. */
  pictures: FileEntry[];
}

export interface Plan {
  texts: Map<Entry, PlannedText>;
  /** The files that are stored as they are. Their bytes are read again when it is their turn. */
  kinds: Map<Entry, NoteKind>;
  report: Report;
}

export type ImportCall = TriliumCall & { files: FilesDir };

/** A picture's `src` while it is a note. */
export const pictureAddress = ({ noteId }: Entry): string => `api/images/${noteId}/image`;

const isRefusal = (error: unknown): error is UserError =>
  error instanceof UserError && !(error instanceof BackendError);

/** A file as it would be stored, or a `UserError` if the rules forbid that. */
export async function loadFile(call: ImportCall, { path }: ListedFile): Promise<NoteKind & { bytes: Bytes }> {
  const bytes = await call.files.read(path);
  const named = pictureMimeOf(bytes) ?? await mimeOfFile(path) ?? (isUtf8(bytes) && !bytes.includes(0) && "text/plain");
  const mime = !named || (isText({ mime: named }) && !isUtf8(bytes)) ? "application/octet-stream" : named;
  const kind = { type: mime.startsWith("image/") ? "image" : "file", mime };
  await assertValidContent(call, kind, bytes);
  return { ...kind, bytes };
}

async function readText(call: ImportCall, { path }: ListedFile): Promise<string> {
  const bytes = await call.files.read(path);
  const text = isUtf8(bytes) && !bytes.includes(0) ? new TextDecoder().decode(bytes) : await decodeText(bytes);
  return text.replace(/\r\n?/g, "\n");
}

/** Every `<` that could open a tag outside code, made text. An address in angle brackets stays a link. */
function withoutHtml(markdown: string): string {
  const isCode = codeTest(markdown);
  return markdown.replace(/(?<!\\)<(?![a-z]+:\S*>)(?=[a-z/!?])/gi, (sign, at) => isCode(at) ? sign : "&lt;");
}

class Planner {
  readonly plan: Plan = { texts: new Map(), kinds: new Map(), report: new Report() };
  /** For each picture, the notes that show it. */
  readonly shownIn = new Map<FileEntry, Set<Entry>>();
  readonly linked = new Set<Entry>();
  readonly skipped = new Set<Entry>();
  readonly #call: ImportCall;
  readonly #vault: Vault;
  readonly #parent: Note;
  readonly #plannedNoteIds: Set<string>;
  /** Pictures that lie in FILES_DIR beside what is imported, by path. */
  readonly #neighbours = new Map<string, FileEntry | undefined>();

  constructor(call: ImportCall, vault: Vault, parent: Note) {
    // The report stands in for the notices that each note would give.
    this.#call = { ...call, notices: new Set() };
    this.#vault = vault;
    this.#parent = parent;
    this.#plannedNoteIds = new Set(entriesIn(vault.top).map(({ noteId }) => noteId));
  }

  async addFile(entry: FileEntry): Promise<void> {
    try {
      const { type, mime } = await loadFile(this.#call, entry.file);
      this.plan.kinds.set(entry, { type, mime });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      this.skipped.add(entry);
      this.plan.report.add("skipped", `${this.#vault.nameOf(entry.file)}: ${error.message}`);
    }
  }

  async addText(entry: FileEntry): Promise<void> {
    const { report } = this.plan;
    const name = this.#vault.nameOf(entry.file);
    const text = await readText(this.#call, entry.file);
    const matter = frontMatterOf(text);
    const fields = (matter?.properties ?? []).map((property) => this.#inert(this.#fieldFor(entry, property), name));
    const isTaken = matter?.isComplete && !fields.includes(undefined);
    if (!isTaken && /^\s*---\s*\n.*:/.test(text)) report.add("matter", name);

    const body = isTaken ? matter.body : text;
    const { screened, tags } = await this.#convert(entry, body).catch(async (error) => {
      if (!isRefusal(error)) throw error;
      const converted = await this.#convert(entry, withoutHtml(body));
      report.add("escaped", name);
      return converted;
    }).catch(async (error) => {
      if (!isRefusal(error)) throw error;
      report.add("plain", `${name}: ${error.message}`);
      return { screened: await this.#screen(plainTextToHtml(body)), tags: [] };
    });
    for (const tag of [...matter?.tags ?? [], ...tags]) {
      fields.push(this.#inert(tagField(tag), name));
    }
    const unique = new Map(
      fields.filter((field) => field !== undefined).map((
        field,
      ) => [`${field.name.toLowerCase()}=${field.value}`, field]),
    );
    this.plan.texts.set(entry, { screened, fields: [...unique.values()], pictures: [] });
  }

  #find(target: string, from: FileEntry): Entry | undefined {
    const found = this.#vault.find(target, from.file) ?? this.#neighbours.get(this.#beside(target, from));
    // A folder may come to nothing, once its pictures are attachments.
    const isKept = found && (found.file || entriesIn(found).some(isMarkdown));
    return isKept && !this.skipped.has(found) ? found : undefined;
  }

  #beside(target: string, from: FileEntry): string {
    return posix.join(posix.dirname(from.file.path), target);
  }

  /** A property that is one wiki link becomes a relation, unless a definition could make Trilium write to its target. */
  #fieldFor(from: FileEntry, { name, value }: Property): NewField {
    const inner = /^\[\[([^[\]]+)\]\]$/.exec(value)?.[1];
    const target = inner === undefined ? undefined : this.#find(parseWikiLink(inner).path, from);
    if (inner && !target) this.plan.report.add("unresolved", value, this.#vault.nameOf(from.file));
    if (!target || this.#parent.attributes.some(({ value }) => /inverse/i.test(value))) {
      return { type: "label", name, value };
    }
    this.linked.add(target);
    return { type: "relation", name, value: target.noteId };
  }

  #inert(given: NewField, fileName: string): NewField | undefined {
    const inert = inertField(given);
    if (inert?.isRenamed) this.plan.report.add("renamed", `${given.name} to ${inert.field.name}`, fileName);
    return inert?.field;
  }

  /** With `images` given, nothing is fetched: a picture that is not ours becomes a link. */
  #screen(html: string): Promise<access.Screened> {
    return access.screenHtml(this.#call, html, { images: new Map(), plannedNoteIds: this.#plannedNoteIds });
  }

  async #convert(entry: FileEntry, markdown: string): Promise<{ screened: access.Screened; tags: string[] }> {
    const [missing, unresolved, pictures] = [new Set<string>(), new Set<string>(), new Set<FileEntry>()];
    const resolver: Resolver = {
      find: (target) => this.#find(target, entry) ?? void missing.add(target),
      pictureAt: (found) => {
        if (this.plan.kinds.get(found)?.type !== "image") return undefined;
        pictures.add(found as FileEntry);
        return pictureAddress(found);
      },
      linkTo: (found) => (this.linked.add(found), found.noteId),
      unresolved: (typed) => unresolved.add(typed),
    };
    const { html, tags } = convert(markdown, entry, resolver);
    if (await this.#addNeighbours(missing, entry)) return await this.#convert(entry, markdown);
    const screened = await this.#screen(html);
    const name = this.#vault.nameOf(entry.file);
    for (const typed of unresolved) this.plan.report.add("unresolved", typed, name);
    for (const [, src] of html.matchAll(/<img [^>]*?\bsrc="((?:https?:)?\/\/[^"]*)/gi)) {
      this.plan.report.add("outside", src!, name);
    }
    for (const picture of pictures) this.shownIn.getOrInsertComputed(picture, () => new Set()).add(entry);
    return { screened, tags };
  }

  /** Looks in FILES_DIR for pictures that a note names by a path out of what is imported. Returns whether there were any. */
  async #addNeighbours(targets: Set<string>, from: FileEntry): Promise<boolean> {
    let hasAdded = false;
    for (const target of targets) {
      const path = this.#beside(target, from);
      if (this.#neighbours.has(path) || !(await mimeOfFile(path))?.startsWith("image/")) continue;
      const entry = fileEntry({ path, size: 0 });
      const loaded = await loadFile(this.#call, entry.file).catch((error) =>
        isRefusal(error) ? undefined : Promise.reject(error)
      );
      this.#neighbours.set(path, loaded && entry);
      if (!loaded) continue;
      this.plan.kinds.set(entry, { type: loaded.type, mime: loaded.mime });
      this.#plannedNoteIds.add(entry.noteId);
      this.#vault.top.children.push(entry);
      hasAdded = true;
    }
    return hasAdded;
  }
}

/** Takes the files that become attachments, or are skipped, out of the vault's tree. `onFile` is called after each. */
export async function planImport(call: ImportCall, vault: Vault, parent: Note, onFile: () => void): Promise<Plan> {
  const planner = new Planner(call, vault, parent);
  // HTML is longer than its Markdown, and has the same limit.
  const isText = (entry: FileEntry): boolean => isMarkdown(entry) && entry.file.size <= EDIT_BYTES / 5;
  for (const entry of [...vault.files.filter((entry) => !isText(entry)), ...vault.files.filter(isText)]) {
    call.cancelled.throwIfAborted();
    await (isText(entry) ? planner.addText(entry) : planner.addFile(entry));
    onFile();
  }
  const { plan, shownIn, linked, skipped } = planner;
  const gone = new Set(skipped);
  for (const [picture, [owner, ...others]] of shownIn) {
    if (others.length > 0 || linked.has(picture)) continue;
    plan.texts.get(owner!)!.pictures.push(picture);
    gone.add(picture);
  }
  vault.remove(gone);
  return plan;
}
