import type { Tool } from "./define.ts";
import { createAttachment } from "./etapi/attachments/create_attachment.ts";
import { deleteAttachment } from "./etapi/attachments/delete_attachment.ts";
import { getAttachment } from "./etapi/attachments/get_attachment.ts";
import { getAttachmentContent } from "./etapi/attachments/get_attachment_content.ts";
import { getNoteAttachments } from "./etapi/attachments/get_note_attachments.ts";
import { updateAttachmentContent } from "./etapi/attachments/update_attachment_content.ts";
import { updateAttachmentMetadata } from "./etapi/attachments/update_attachment_metadata.ts";
import { createAttribute } from "./etapi/attributes/create_attribute.ts";
import { deleteAttribute } from "./etapi/attributes/delete_attribute.ts";
import { getAttribute } from "./etapi/attributes/get_attribute.ts";
import { updateAttribute } from "./etapi/attributes/update_attribute.ts";
import { createBranch } from "./etapi/branches/create_branch.ts";
import { deleteBranch } from "./etapi/branches/delete_branch.ts";
import { getBranch } from "./etapi/branches/get_branch.ts";
import { refreshNoteOrder } from "./etapi/branches/refresh_note_order.ts";
import { updateBranch } from "./etapi/branches/update_branch.ts";
import { getDayNote } from "./etapi/calendar/get_day_note.ts";
import { getInboxNote } from "./etapi/calendar/get_inbox_note.ts";
import { getMonthNote } from "./etapi/calendar/get_month_note.ts";
import { getWeekNote } from "./etapi/calendar/get_week_note.ts";
import { getYearNote } from "./etapi/calendar/get_year_note.ts";
import { deleteNote } from "./etapi/notes/delete_note.ts";
import { exportNote } from "./etapi/notes/export_note.ts";
import { getNote } from "./etapi/notes/get_note.ts";
import { getNoteContent } from "./etapi/notes/get_note_content.ts";
import { searchAndReplaceNote } from "./etapi/notes/search_and_replace_note.ts";
import { undeleteNote } from "./etapi/notes/undelete_note.ts";
import { updateNoteContent } from "./etapi/notes/update_note_content.ts";
import { updateNoteMetadata } from "./etapi/notes/update_note_metadata.ts";
import { createNoteRevision } from "./etapi/revisions/create_note_revision.ts";
import { getNoteHistory } from "./etapi/revisions/get_note_history.ts";
import { getNoteRevisions } from "./etapi/revisions/get_note_revisions.ts";
import { getRevision } from "./etapi/revisions/get_revision.ts";
import { getRevisionContent } from "./etapi/revisions/get_revision_content.ts";
import { createBackup } from "./etapi/system/create_backup.ts";
import { getApplicationInformation } from "./etapi/system/get_application_information.ts";
import { undo } from "./journal/undo.ts";
import { appendToJournal } from "./notes/append_to_journal.ts";
import { appendToNote } from "./notes/append_to_note.ts";
import { clipUrl } from "./notes/clip_url.ts";
import { createNote } from "./notes/create_note.ts";
import { editNote } from "./notes/edit_note.ts";
import { getTree } from "./notes/get_tree.ts";
import { listTasks } from "./notes/list_tasks.ts";
import { moveNotes } from "./notes/move_notes.ts";
import { readNote } from "./notes/read_note.ts";
import { removeAttributes } from "./notes/remove_attributes.ts";
import { replaceInNotes } from "./notes/replace_in_notes.ts";
import { restoreRevision } from "./notes/restore_revision.ts";
import { searchNotes } from "./notes/search_notes.ts";
import { setAttributes } from "./notes/set_attributes.ts";
import { writeNote } from "./notes/write_note.ts";
import { sbAppendToPage } from "./silverbullet/append_to_page.ts";
import { sbDeletePage } from "./silverbullet/delete_page.ts";
import { sbListPages } from "./silverbullet/list_pages.ts";
import { sbMovePage } from "./silverbullet/move_page.ts";
import { sbReadPage } from "./silverbullet/read_page.ts";
import { sbReplaceInPage } from "./silverbullet/replace_in_page.ts";
import { sbSearch } from "./silverbullet/search.ts";
import { sbStatus } from "./silverbullet/status.ts";
import { sbWritePage } from "./silverbullet/write_page.ts";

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
  sbStatus,
  sbListPages,
  sbReadPage,
  sbSearch,
  sbWritePage,
  sbAppendToPage,
  sbReplaceInPage,
  sbMovePage,
  sbDeletePage,
];
