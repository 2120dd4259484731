import type { Clipper } from "../clipper/client.ts";
import type { Call } from "../journal/call.ts";
import type { Fetch } from "../lib/http.ts";
import { KeyedQueue } from "../lib/queue.ts";
import type { Settings, TriliumSettings } from "../lib/settings.ts";
import { endpointOf } from "./api/etapi.ts";
import { scanNotes, selectNotes } from "./search/candidates.ts";
import { attachmentsOf, getAttachment, readAttachment, readNote } from "./operations/read_content.ts";
import { exportNote } from "./operations/export.ts";
import { findNotes } from "./search/find.ts";
import { getRevision, historyOf, readRevision, revisionsOf } from "./operations/history.ts";
import { appInfo, backlinksOf, getAttribute, getBranch, getNote, pathOf, treeOf } from "./operations/read_notes.ts";
import { Recent } from "./recent.ts";
import { type Connection, Session } from "./session.ts";
import {
  createAttachment,
  deleteAttachment,
  replaceAttachmentContent,
  updateAttachment,
} from "./operations/attachments.ts";
import { removeAttributes, setAttributes } from "./operations/attribute_sets.ts";
import { createAttribute, deleteAttribute, updateAttribute } from "./operations/attributes.ts";
import { createBackup } from "./operations/backup.ts";
import { cloneNote, refreshOrder, updateBranch } from "./operations/branches.ts";
import { calendarNote, inboxNote } from "./operations/calendar.ts";
import { type Change, writeContent, type WriteOptions, type Written } from "./operations/write_content.ts";
import { assertCanCreateUnder, createNote, findOrCreateChild } from "./operations/create.ts";
import { deleteBranch, deleteNote } from "./operations/delete.ts";
import { updateNote } from "./operations/metadata.ts";
import { moveNote } from "./operations/move.ts";
import { createRevision, restoreRevision } from "./operations/revisions.ts";
import { undeleteNote } from "./operations/undelete.ts";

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
