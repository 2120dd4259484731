export { applyEdits, type Edit } from "./edit/apply_edits.ts";
export { append, markdownToHtml, rewrite } from "./edit/write.ts";
export { findText, type Pattern, type Replacement, replaceText } from "./replace_text.ts";
export { findSection, type Heading, outlineOf, type View } from "./sections.ts";
export { shortDiff } from "./short_diff.ts";
export type { Source } from "./source.ts";
export { listTasks, type Task } from "./view/tasks.ts";
export { viewOf } from "./view/view.ts";
