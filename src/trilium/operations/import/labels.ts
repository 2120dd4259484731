import * as access from "../../access/mod.ts";
import type { Attribute } from "../../api/types.ts";

// A file's properties and tags are only words. As attributes, none of them may tell Trilium to do anything.

export type NewField = Pick<Attribute, "type" | "name" | "value">;

/** Names that Trilium acts on, beyond those that the rules on scripts, sharing and hiding know. */
const ACTED_ON = new RegExp(
  "^(?:inbox|clipperInbox|archived|template|inherit|sorted|top|bottom|readOnly|autoReadOnlyDisabled|color|cssClass|" +
    "iconClass|keyboardShortcut|viewType|pageSize|toc|bookmarkFolder|bookmarked|newNotesOnTop|keepCurrentHoisting|" +
    "searchHome|sqlConsoleHome|calendarRoot|disableVersioning|versioningLimit|excludeFrom\\w+|workspace\\w*|" +
    "(?:date|week|month|quarter|year)(?:Note|Pattern)|enable(?:Week|Quarter)Note|appTheme\\w*|" +
    "subtreeHidden|hideChildrenOverview|hidePromotedAttributes|searchString|textSnippet|" +
    "internalLink|imageLink|includeNoteLink|relationMapLink|internalBookmark)$",
  "i",
);

const PREFIX = "imported_";

function isActedOn(field: NewField): boolean {
  return ACTED_ON.test(field.name) || access.isScriptAttribute(field) || access.isShareAttribute(field) ||
    access.isExclusion(field);
}

/**
 * The attribute for a property, under a name that Trilium takes and does not act on. Undefined if there is none. A colon
 * never stays, since it would make the name a definition or a setting.
 */
export function inertField(given: NewField): { field: NewField; isRenamed: boolean } | undefined {
  const name = given.name.normalize("NFC").replace(/[^\p{L}\p{N}_]+/gu, "_").replace(/^_+|_+$/g, "");
  const isRenamed = isActedOn({ ...given, name });
  const field = { ...given, name: isRenamed ? PREFIX + name : name };
  return name === "" || isActedOn(field) ? undefined : { field, isRenamed };
}

/** A tag is a label's name. One that a name cannot spell, such as an emoji, is the value of `#tag`. */
export function tagField(tag: string): NewField {
  const isName = /^[\p{L}\p{N}][\p{L}\p{N}_/ -]*$/u.test(tag.normalize("NFC"));
  return { type: "label", name: isName ? tag : "tag", value: isName ? "" : tag };
}
