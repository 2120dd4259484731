import type { Tool } from "./define.ts";
import { ATTACHMENT_TOOLS } from "./etapi/attachments.ts";
import { ATTRIBUTE_TOOLS } from "./etapi/attributes.ts";
import { BRANCH_TOOLS } from "./etapi/branches.ts";
import { CALENDAR_TOOLS } from "./etapi/calendar.ts";
import { NOTE_TOOLS } from "./etapi/notes.ts";
import { REVISION_TOOLS } from "./etapi/revisions.ts";
import { SYSTEM_TOOLS } from "./etapi/system.ts";
import { listChanges } from "./journal/list_changes.ts";
import { undo } from "./journal/undo.ts";
import { LABELLING_TOOLS } from "./notes/attributes.ts";
import { getTree, listTasks } from "./notes/browse.ts";
import { clipUrl } from "./notes/clip_url.ts";
import { createNote } from "./notes/create_note.ts";
import { EDITING_TOOLS } from "./notes/edit.ts";
import { exportNote, importFiles } from "./notes/files.ts";
import { moveNotes } from "./notes/move_notes.ts";
import { checkLinks, ORGANISING_TOOLS } from "./notes/organise.ts";
import { readNote } from "./notes/read_note.ts";
import { forSeveralNotes } from "./notes/read_several.ts";
import { replaceInNotes } from "./notes/replace_in_notes.ts";
import { searchNotes } from "./notes/search_notes.ts";
import { PAGE_READING_TOOLS } from "./silverbullet/read.ts";
import { PAGE_WRITING_TOOLS } from "./silverbullet/write.ts";

/** A tool with the back end that it needs. `any` serves whichever are configured. */
export type BackendTool = Tool & { backend: "trilium" | "silverbullet" | "any" };

function servedBy(backend: BackendTool["backend"], ...tools: (Tool | Tool[])[]): BackendTool[] {
  return tools.flat().map((tool) => ({ ...tool, backend }));
}

/** Every tool, in the order that clients list them: those to prefer come first. */
export const TOOLS: readonly BackendTool[] = [
  ...servedBy("trilium", searchNotes, forSeveralNotes(readNote), getTree, listTasks, checkLinks),
  ...servedBy("trilium", createNote, EDITING_TOOLS, moveNotes, LABELLING_TOOLS, replaceInNotes, clipUrl),
  ...servedBy("trilium", ORGANISING_TOOLS, importFiles, exportNote),
  ...servedBy("any", undo, listChanges),
  ...servedBy("trilium", NOTE_TOOLS, CALENDAR_TOOLS, BRANCH_TOOLS, ATTRIBUTE_TOOLS, ATTACHMENT_TOOLS),
  ...servedBy("trilium", REVISION_TOOLS, SYSTEM_TOOLS),
  ...servedBy("silverbullet", PAGE_READING_TOOLS, PAGE_WRITING_TOOLS),
];
