import type { Clipper } from "../../clipper/client.ts";
import type { Call } from "../../core/call.ts";
import type { Fetch } from "../../core/http.ts";
import { KeyedQueue } from "../../core/queue.ts";
import type { Settings, TriliumSettings } from "../../core/settings.ts";
import { endpointOf } from "../../trilium/etapi.ts";
import { scanNotes, selectNotes } from "./read/candidates.ts";
import { attachmentsOf, getAttachment, readAttachment, readNote } from "./read/content.ts";
import { exportNote } from "./read/export.ts";
import { findNotes } from "./read/find.ts";
import { getRevision, historyOf, readRevision, revisionsOf } from "./read/history.ts";
import { appInfo, backlinksOf, getAttribute, getBranch, getNote, pathOf, treeOf } from "./read/notes.ts";
import { Recent } from "./recent.ts";
import { type Connection, Session } from "./session.ts";
import { createAttachment, deleteAttachment, replaceAttachmentContent, updateAttachment } from "./write/attachments.ts";
import { removeAttributes, setAttributes } from "./write/attribute_sets.ts";
import { createAttribute, deleteAttribute, updateAttribute } from "./write/attributes.ts";
import { createBackup } from "./write/backup.ts";
import { cloneNote, refreshOrder, updateBranch } from "./write/branches.ts";
import { calendarNote, inboxNote } from "./write/calendar.ts";
import { type Change, writeContent, type WriteOptions, type Written } from "./write/content.ts";
import { assertCanCreateUnder, createNote, findOrCreateChild } from "./write/create.ts";
import { deleteBranch, deleteNote } from "./write/delete.ts";
import { updateNote } from "./write/metadata.ts";
import { moveNote } from "./write/move.ts";
import { createRevision, restoreRevision } from "./write/revisions.ts";
import { undeleteNote } from "./write/undelete.ts";

/** All that a tool can do in Trilium. Each of these applies the owner's limits itself. */
const OPERATIONS = {
  appInfo,
  getNote,
  readNote,
  pathOf,
  treeOf,
  backlinksOf,
  findNotes,
  selectNotes,
  scanNotes,
  exportNote,
  createNote,
  assertCanCreateUnder,
  findOrCreateChild,
  updateNote,
  /** Takes only the options that a tool may set. */
  writeContent(session: Session, noteId: string, change: Change, options: WriteOptions = {}): Promise<Written> {
    const { expectedHash, whole, revision, dryRun } = options;
    return writeContent(session, noteId, change, { expectedHash, whole, revision, dryRun });
  },
  deleteNote,
  undeleteNote,
  getBranch,
  cloneNote,
  updateBranch,
  moveNote,
  refreshOrder,
  deleteBranch,
  getAttribute,
  createAttribute,
  updateAttribute,
  deleteAttribute,
  setAttributes,
  removeAttributes,
  attachmentsOf,
  getAttachment,
  readAttachment,
  createAttachment,
  updateAttachment,
  replaceAttachmentContent,
  deleteAttachment,
  historyOf,
  revisionsOf,
  getRevision,
  readRevision,
  createRevision,
  restoreRevision,
  calendarNote,
  inboxNote,
  createBackup,
};

type Bound<F> = F extends (session: Session, ...rest: infer Args) => infer Result ? (...args: Args) => Result : never;

/** The confined client that tools receive. */
export type Trilium = { [Name in keyof typeof OPERATIONS]: Bound<typeof OPERATIONS[Name]> };

export function openTrilium(
  trilium: TriliumSettings,
  settings: Settings,
  { fetch, clipper }: { fetch: Fetch; clipper: Clipper },
): { confine(call: Call): Trilium; close(): void } {
  const connection: Connection = {
    ...trilium,
    settings,
    endpoint: endpointOf(trilium, fetch),
    clipper,
    queue: new KeyedQueue(),
    recent: new Recent(),
    onWrite: new Set(),
    onClose: new Set(),
  };
  return {
    confine(call): Trilium {
      const session = new Session(connection, call);
      const operations: Record<string, (session: Session, ...args: never[]) => unknown> = OPERATIONS;
      const bound: Record<string, unknown> = {};
      for (const name in operations) bound[name] = operations[name]!.bind(null, session);
      return bound as Trilium;
    },
    close(): void {
      for (const stop of connection.onClose) stop();
    },
  };
}
