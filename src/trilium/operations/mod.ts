// All that a tool can do in Trilium. Each of these takes the call first, and applies the access rules itself.
export { selectNotes } from "../search/candidates.ts";
export { findNotes } from "../search/find.ts";
export { appendUnder } from "./append_under.ts";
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
export { checkLinks, deadLinksOf } from "./check_links.ts";
export { assertCanCreateUnder, createNote, findOrCreateChild } from "./create.ts";
export { deleteBranch, deleteNote, undeleteNote } from "./delete.ts";
export { editNoteOrAttachment } from "./edit_attachment.ts";
export { appendToNote, diffOf, htmlOf, replaceContent, replaceInNote, rewriteNote } from "./edit_text.ts";
export { mergeNotes } from "./merge.ts";
export { importFiles } from "./import/lazy.ts";
export { moveNote, sortedIds } from "./move.ts";
export { previewReplacement, takePreview } from "./previews.ts";
export { findInNote, readNote, tasksUnder, viewNote } from "./read_content.ts";
export { toUtf8 } from "./read_files.ts";
export { appInfo, getAttribute, getBranch, getNote, pathOf } from "./read_notes.ts";
export { noticeHowToAdd } from "./collections.ts";
export { treeOf } from "./tree.ts";
export { backlinksOf } from "./referrers.ts";
export { renameAttribute } from "./rename_attribute.ts";
export { changeNote } from "./retype.ts";
export { createRevision, getRevision, historyOf, readRevision, restoreRevision, revisionsOf } from "./revisions.ts";
export { splitNote } from "./split.ts";
export { innerSubtree, notebookId, notesTitled, subtreeAt } from "./subtrees.ts";
export { createBackup, exportNote } from "./system.ts";
export { journalSubjectOf } from "../access/journal.ts";
