import { createAttachment } from "./attachments/create_attachment.ts";
import { deleteAttachment } from "./attachments/delete_attachment.ts";
import { getAttachment } from "./attachments/get_attachment.ts";
import { getAttachmentContent } from "./attachments/get_attachment_content.ts";
import { getNoteAttachments } from "./attachments/get_note_attachments.ts";
import { updateAttachmentContent } from "./attachments/update_attachment_content.ts";
import { updateAttachmentMetadata } from "./attachments/update_attachment_metadata.ts";
import { createAttribute } from "./attributes/create_attribute.ts";
import { deleteAttribute } from "./attributes/delete_attribute.ts";
import { getAttribute } from "./attributes/get_attribute.ts";
import { updateAttribute } from "./attributes/update_attribute.ts";
import { createBranch } from "./branches/create_branch.ts";
import { deleteBranch } from "./branches/delete_branch.ts";
import { getBranch } from "./branches/get_branch.ts";
import { refreshNoteOrder } from "./branches/refresh_note_order.ts";
import { updateBranch } from "./branches/update_branch.ts";
import { getDayNote } from "./calendar/get_day_note.ts";
import { getInboxNote } from "./calendar/get_inbox_note.ts";
import { getMonthNote } from "./calendar/get_month_note.ts";
import { getWeekNote } from "./calendar/get_week_note.ts";
import { getYearNote } from "./calendar/get_year_note.ts";
import { clipUrl } from "./clipper/clip_url.ts";
import type { Tool } from "./define.ts";
import { createNote } from "./notes/create_note.ts";
import { deleteNote } from "./notes/delete_note.ts";
import { exportNote } from "./notes/export_note.ts";
import { getNote } from "./notes/get_note.ts";
import { getNoteContent } from "./notes/get_note_content.ts";
import { searchAndReplaceNote } from "./notes/search_and_replace_note.ts";
import { undeleteNote } from "./notes/undelete_note.ts";
import { updateNoteContent } from "./notes/update_note_content.ts";
import { updateNoteMetadata } from "./notes/update_note_metadata.ts";
import { createNoteRevision } from "./revisions/create_note_revision.ts";
import { getNoteHistory } from "./revisions/get_note_history.ts";
import { getNoteRevisions } from "./revisions/get_note_revisions.ts";
import { getRevision } from "./revisions/get_revision.ts";
import { getRevisionContent } from "./revisions/get_revision_content.ts";
import { searchNotes } from "./search/search_notes.ts";
import { SILVERBULLET_TOOLS } from "./silverbullet/mod.ts";
import { createBackup } from "./system/create_backup.ts";
import { getApplicationInformation } from "./system/get_application_information.ts";
import { appendToJournal } from "./tasks/append_to_journal.ts";
import { appendToNote } from "./tasks/append_to_note.ts";
import { editNote } from "./tasks/edit_note.ts";
import { getTree } from "./tasks/get_tree.ts";
import { listTasks } from "./tasks/list_tasks.ts";
import { moveNotes } from "./tasks/move_notes.ts";
import { readNote } from "./tasks/read_note.ts";
import { removeAttributes } from "./tasks/remove_attributes.ts";
import { replaceInNotes } from "./tasks/replace_in_notes.ts";
import { restoreRevision } from "./tasks/restore_revision.ts";
import { setAttributes } from "./tasks/set_attributes.ts";
import { undo } from "./tasks/undo.ts";
import { writeNote } from "./tasks/write_note.ts";

/** Every tool, in the order that clients list them: those to prefer come first. */
export const TOOLS: readonly Tool[] = [
  searchNotes,
  readNote,
  getTree,
  listTasks,
  editNote,
  writeNote,
  appendToNote,
  appendToJournal,
  moveNotes,
  setAttributes,
  removeAttributes,
  replaceInNotes,
  restoreRevision,
  undo,
  clipUrl,
  getNote,
  getNoteContent,
  exportNote,
  createNote,
  updateNoteMetadata,
  updateNoteContent,
  searchAndReplaceNote,
  deleteNote,
  undeleteNote,
  getDayNote,
  getWeekNote,
  getMonthNote,
  getYearNote,
  getInboxNote,
  getBranch,
  createBranch,
  updateBranch,
  refreshNoteOrder,
  deleteBranch,
  getAttribute,
  createAttribute,
  updateAttribute,
  deleteAttribute,
  getNoteAttachments,
  getAttachment,
  getAttachmentContent,
  createAttachment,
  updateAttachmentMetadata,
  updateAttachmentContent,
  deleteAttachment,
  getNoteHistory,
  getNoteRevisions,
  getRevision,
  getRevisionContent,
  createNoteRevision,
  getApplicationInformation,
  createBackup,
  ...SILVERBULLET_TOOLS,
];
