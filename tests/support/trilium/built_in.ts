// What a new Trilium holds before anyone writes to it: the root, and a cut-down hidden tree with options and help.
import { createNote } from "./creation.ts";
import type { Store } from "./store.ts";

const HIDDEN_NOTES: [parentNoteId: string, noteId: string, title: string, type: string][] = [
  ["_hidden", "_search", "Search History", "doc"],
  ["_hidden", "_globalNoteMap", "Note Map", "noteMap"],
  ["_hidden", "_sqlConsole", "SQL Console History", "doc"],
  ["_hidden", "_share", "Shared Notes", "doc"],
  ["_hidden", "_bulkAction", "Bulk Action", "doc"],
  ["_hidden", "_backendLog", "Backend Log", "contentWidget"],
  ["_hidden", "_userHidden", "User Hidden", "doc"],
  ["_hidden", "_lbTplRoot", "Launch Bar Templates", "doc"],
  ["_hidden", "_lbRoot", "Launch Bar", "doc"],
  ["_hidden", "_lbMobileRoot", "Mobile Launch Bar", "doc"],
  ["_hidden", "_options", "Options", "book"],
  ["_hidden", "_help", "User Guide", "book"],
  ["_hidden", "_templates", "Built-in templates", "book"],
  ["_lbRoot", "_lbVisibleLaunchers", "Visible Launchers", "doc"],
  ["_lbVisibleLaunchers", "_lbBookmarks", "Bookmarks", "launcher"],
  ["_options", "_optionsAppearance", "Appearance", "contentWidget"],
  ["_options", "_optionsEtapi", "ETAPI", "contentWidget"],
  ["_help", "_help_BOCnjTMBCoxW", "Feature Highlights", "doc"],
];

export function addBuiltInNotes(store: Store): void {
  const label = (noteId: string, name: string, value: string) =>
    store.putAttribute({ attributeId: `${noteId}_l${name}`, noteId, type: "label", name, value });
  createNote(store, { parentNoteId: "none", noteId: "root", title: "root", isExpanded: true });
  createNote(store, {
    parentNoteId: "root",
    noteId: "_hidden",
    title: "Hidden Notes",
    type: "doc",
    notePosition: 999_999_999,
  });
  label("_hidden", "docName", "hidden");
  label("_hidden", "iconClass", "bx bx bx-hide");
  for (const [parentNoteId, noteId, title, type] of HIDDEN_NOTES) {
    createNote(store, { parentNoteId, noteId, title, type });
  }
  // The text of a help page is a file that only Trilium's own UI loads; the note itself is empty.
  label("_help_BOCnjTMBCoxW", "docName", "User Guide/User Guide/Feature Highlights");
}
