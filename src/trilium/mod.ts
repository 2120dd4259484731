import type { Clipper } from "../clipper/client.ts";
import { bindCall, type Bound, type Call } from "../journal/call.ts";
import { type ChangeHandler, handlerFor } from "../journal/change.ts";
import type { Locks } from "../journal/locks.ts";
import type { Fetch } from "../lib/http.ts";
import type { Settings } from "../lib/settings.ts";
import { endpointOf } from "./api/transport.ts";
import { type TriliumBackend, triliumCall } from "./backend.ts";
import { Caches } from "./caches.ts";
import { KINDS } from "./changes/kinds.ts";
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
import { assertCanCreateUnder, createNote, findOrCreateChild } from "./operations/create.ts";
import { deleteBranch, deleteNote } from "./operations/delete.ts";
import {
  appendToNote,
  diffOf,
  editNote,
  htmlOf,
  replaceContent,
  replaceInNote,
  rewriteNote,
} from "./operations/edit_text.ts";
import { exportNote } from "./operations/export.ts";
import { getRevision, historyOf, readRevision, revisionsOf } from "./operations/history.ts";
import { updateNote } from "./operations/metadata.ts";
import { moveNote } from "./operations/move.ts";
import { previewReplacement, takePreview } from "./operations/previews.ts";
import { attachmentsOf, getAttachment, readAttachment, readNote } from "./operations/read_content.ts";
import { appInfo, backlinksOf, getAttribute, getBranch, getNote, pathOf, treeOf } from "./operations/read_notes.ts";
import { findInNote, tasksUnder, viewNote } from "./operations/read_text.ts";
import { createRevision, restoreRevision } from "./operations/revisions.ts";
import { undeleteNote } from "./operations/undelete.ts";
import { selectNotes } from "./search/candidates.ts";
import { findNotes } from "./search/find.ts";
import { Indexes } from "./search/index/mod.ts";

/** All that a tool can do in Trilium. Each of these applies the access rules itself. */
const OPERATIONS = {
  appInfo,
  getNote,
  readNote,
  viewNote,
  findInNote,
  pathOf,
  treeOf,
  backlinksOf,
  findNotes,
  selectNotes,
  tasksUnder,
  previewReplacement,
  takePreview,
  exportNote,
  createNote,
  assertCanCreateUnder,
  findOrCreateChild,
  updateNote,
  editNote,
  appendToNote,
  rewriteNote,
  replaceInNote,
  replaceContent,
  diffOf,
  htmlOf,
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

/** What a tool receives: the operations, bound to its call. */
export type Trilium = Bound<typeof OPERATIONS>;

export interface OpenTrilium {
  forCall(call: Call): { operations: Trilium; changes: ChangeHandler };
  /** Stops background work. */
  close(): void;
}

/** Sends no request. */
export function openTrilium(
  settings: Settings,
  { fetch, clipper, locks }: { fetch: Fetch; clipper: Clipper; locks: Locks },
): OpenTrilium {
  const endpoint = endpointOf(settings.trilium!, fetch);
  const backend: TriliumBackend = { endpoint, clipper, locks, caches: new Caches(), indexes: new Indexes(settings) };
  return {
    forCall(plain) {
      const call = triliumCall(backend, plain);
      return { operations: bindCall(call, OPERATIONS), changes: handlerFor(call, KINDS) };
    },
    close: () => backend.indexes.close(),
  };
}
