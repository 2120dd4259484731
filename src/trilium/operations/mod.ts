// All that a tool can do in Trilium. Each of these takes the call first, and applies the access rules itself.
export { selectNotes } from "../search/candidates.ts";
export { findNotes } from "../search/find.ts";
export { attachmentsOf, getAttachment, readAttachment } from "./attachments.ts";
export { createAttachment, deleteAttachment, replaceAttachmentContent, updateAttachment } from "./attachments.ts";
export {
  createAttribute,
  deleteAttribute,
  removeAttributes,
  setAttributes,
  updateAttribute,
} from "./set_attributes.ts";
export { cloneNote, refreshOrder, updateBranch } from "./branches.ts";
export { calendarNote, inboxNote } from "./calendar.ts";
export { assertCanCreateUnder, createNote, findOrCreateChild } from "./create.ts";
export { deleteBranch, deleteNote, undeleteNote } from "./delete.ts";
export { editNoteOrAttachment } from "./edit_attachment.ts";
export { appendToNote, diffOf, htmlOf, replaceContent, replaceInNote, rewriteNote } from "./edit_text.ts";
export { updateNote } from "./metadata.ts";
export { moveNote } from "./move.ts";
export { previewReplacement, takePreview } from "./previews.ts";
export { findInNote, readNote, tasksUnder, viewNote } from "./read_content.ts";
export { appInfo, backlinksOf, getAttribute, getBranch, getNote, pathOf, treeOf } from "./read_notes.ts";
export { createRevision, getRevision, historyOf, readRevision, restoreRevision, revisionsOf } from "./revisions.ts";
export { createBackup, exportNote } from "./system.ts";
