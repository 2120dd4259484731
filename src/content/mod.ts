export { findText, type Pattern, type Replacement, replaceText } from "./replace_text.ts";
export type { Source } from "./source.ts";
