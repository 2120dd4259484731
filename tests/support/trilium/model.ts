// What the stand-in Trilium keeps, and the small conventions (ids, dates, hashes, errors) that all its parts share.
import { Buffer } from "node:buffer";
import { createHash, randomInt } from "node:crypto";

export interface Modified {
  dateModified: string;
  utcDateModified: string;
}

export interface Stored extends Modified {
  title: string;
  mime: string;
  isProtected: boolean;
  content: Buffer;
  blobId: string;
}

export interface Note extends Stored {
  noteId: string;
  type: string;
  dateCreated: string;
  utcDateCreated: string;
  parents: Branch[];
  /** In display order. */
  children: Branch[];
  /** Owned ones only; `attributesOf` adds the rest. */
  attributes: Attribute[];
  attachments: Attachment[];
  /** Oldest first. */
  revisions: Revision[];
  deleteId?: string;
  /** When Trilium last stored an image for this note by itself. */
  imageStoredAt?: number;
  /** When it was last saved as a text note. */
  scannedAt?: number;
  /** Deleted, but one of its relations has come back. */
  isGhost?: boolean;
}

export interface Branch {
  branchId: string;
  noteId: string;
  parentNoteId: string;
  prefix: string | null;
  notePosition: number;
  isExpanded: boolean;
  utcDateModified: string;
}

export interface Attribute {
  attributeId: string;
  noteId: string;
  type: string;
  name: string;
  value: string;
  position: number;
  isInheritable: boolean;
  utcDateModified: string;
  /** The name that search knows it by: the one sent, before Trilium replaced its odd characters. */
  indexedName: string;
  /** For a relation between copied notes, the original's target, for which Trilium goes on counting it. */
  copiedTarget?: string;
}

export interface Attachment extends Stored {
  attachmentId: string;
  ownerId: string;
  role: string;
  position: number;
  utcDateScheduledForErasureSince: string | null;
}

export interface Revision extends Stored {
  revisionId: string;
  noteId: string;
  type: string;
  description: string;
  source: "auto" | "etapi";
  dateLastEdited: string;
  utcDateLastEdited: string;
}

export class EtapiError extends Error {
  constructor(readonly status: number, readonly code: string, message: string) {
    super(message);
  }
}

const ID_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

let counted: { prefix: string; count: number } | undefined;

/** Makes ids predictable until the end of the scope. */
export function countedIds(prefix: string): Disposable {
  counted = { prefix, count: 0 };
  return { [Symbol.dispose]: () => counted = undefined };
}

export function newId(): string {
  if (counted) return `${counted.prefix}x${counted.count++}`.padEnd(12, "x");
  return Array.from({ length: 12 }, () => ID_CHARACTERS[randomInt(ID_CHARACTERS.length)]).join("");
}

let lastStamp = 0;

/** The stand-in answers within a millisecond, so it runs slightly ahead to keep consecutive changes in order. */
export function now(): Modified {
  lastStamp = Math.max(Date.now(), Math.min(lastStamp + 1, Date.now() + 200));
  const utc = new Date(lastStamp).toISOString().replace("T", " ");
  return { dateModified: utc.replace("Z", "+0000"), utcDateModified: utc };
}

export function touch(entity: Modified): void {
  Object.assign(entity, now());
}

export function blobIdOf(bytes: Uint8Array | string): string {
  return createHash("sha512").update(bytes).digest("base64").slice(0, 20).replaceAll("+", "X").replaceAll("/", "Y");
}

const TEXT_TYPES = /^(text|code|relationMap|search|render|book|mermaid|canvas|webView)$/;
const TEXT_MIMES = /^(text\/|application\/(json|javascript|x-javascript|x-sql)$|image\/svg\+xml$)/;

export function holdsText(entity: { type?: string; mime: string }): boolean {
  return TEXT_TYPES.test(entity.type ?? "") || TEXT_MIMES.test(entity.mime);
}

export function setContent(entity: Stored, content: Uint8Array | string): void {
  const bytes = typeof content === "string" ? Buffer.from(content) : Buffer.from(content);
  entity.content = holdsText(entity) ? Buffer.from(bytes.toString()) : bytes;
  entity.blobId = blobIdOf(entity.isProtected ? ciphertext(entity.content) : entity.content);
  touch(entity);
}

/** Not encryption: unreadable text as long as Trilium's would be. */
export function ciphertext(clear: Buffer | string): string {
  const blocks = 2 + Math.floor((Buffer.byteLength(clear) + 4) / 16);
  return Buffer.alloc(blocks * 16, createHash("sha512").update(clear).digest()).toString("base64");
}

/** The fields of a note, attachment or revision that has no content yet. */
export function blank(title: string, mime: string, isProtected = false): Stored {
  return { title, mime, isProtected, content: Buffer.alloc(0), blobId: blobIdOf(""), ...now() };
}
