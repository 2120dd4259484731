import { z } from "zod";
import { parseTime } from "../../lib/dates.ts";
import { UserError } from "../../lib/errors.ts";

const NOT_AN_ID = "is not an id: ids hold only letters, digits and _";

/** The note that a pasted link, URL or note path names. Anything else is left for the check that follows. */
function noteIdIn(text: string): string {
  const bare = text.trim().replace(/^\[.*\]\((.*)\)$|^<(.*)>$/, "$1$2");
  const link = /^(?:[a-z]+:\/\/[^#\s]*)?#((?:\w+\/)*\w+)\/?(?:\?\S*)?$/i.exec(bare) ??
    /^(?:trilium:\/\/)?(root(?:\/\w+)+)\/?$|^https?:\/\/\S+\/share\/(\w+)\/?$|^trilium:\/\/(?:note\/(?:.*-)?)?(\w+)\/?$/i
      .exec(bare);
  return (link?.[1] ?? link?.[2] ?? link?.[3])?.split("/").at(-1) ?? bare;
}

export const Id = z.string().trim().regex(/^\w{1,257}$/, NOT_AN_ID);
export const NoteId = z.string().overwrite(noteIdIn).regex(/^\w{1,128}$/, `${NOT_AN_ID}; a Trilium link works too`)
  // What a client's template gives for a missing value. Trilium answers it with whichever note was created last.
  .refine((id) => id !== "undefined", 'is the word "undefined", not an id. Find ids with search_notes or get_tree');
export const Offset = z.int().min(0).optional();
export const Hash = z.string().trim().min(1);
export const Title = z.string().trim().max(1_000);
export const Mime = z.string().trim().toLowerCase().regex(
  /^[\w.+-]+\/[\w.+-]+(?:;[ -~]*)?$/,
  "should be like text/plain",
);

export const NoteType = z.enum([
  "text",
  "code",
  "file",
  "image",
  "book",
  "mermaid",
  "canvas",
  "mindMap",
  "relationMap",
  "noteMap",
  "search",
  "render",
  "webView",
  "spreadsheet",
]);

export const PLACEMENT = {
  prefix: z.string().max(1_000).optional(),
  notePosition: z.int().optional(),
  isExpanded: z.boolean().optional(),
};

export const CREATION_DATES = { dateCreated: z.string().optional(), utcDateCreated: z.string().optional() };

/** Some clients drop the server's instructions, so the descriptions teach it too. */
export const SYNTAX =
  "Markdown has - [ ] tasks, pipe tables, > [!TIP] boxes, $maths$, [^1] footnotes, ![[noteId]] to " +
  "include a note, and HTML tags for the rest. [Its title](#root/noteId) links a note and follows renames; " +
  "other words stay as written.";

export const PageName = z.string().describe("Page name, such as Projects/Alpha");

interface CreationDates {
  dateCreated?: string;
  utcDateCreated?: string;
}

/** Trilium takes each date in one form only, and derives neither from the other. */
export function creationDates({ dateCreated, utcDateCreated }: CreationDates, timeZone: string): CreationDates {
  const fromLocal = dateCreated === undefined ? undefined : parseTime(dateCreated, timeZone);
  const fromUtc = utcDateCreated === undefined ? undefined : parseTime(utcDateCreated, timeZone, "UTC");
  return { dateCreated: (fromLocal ?? fromUtc)?.local, utcDateCreated: (fromUtc ?? fromLocal)?.utc };
}

export const AttributeType = z.enum(["label", "relation"]);
export const AttributeName = z.string().trim().min(1).max(200);
export const AttributeValue = z.string().max(100_000);
export const AttributePattern = z.object({
  type: AttributeType.optional(),
  name: AttributeName,
  value: AttributeValue.optional(),
});
export const NewAttribute = AttributePattern.extend({ isInheritable: z.boolean().optional() });

interface Named {
  type?: "label" | "relation";
  name: string;
  value?: string;
}

type Typed = Required<Pick<Named, "type">>;

/** Takes a name as people write it (`#year`, `~author`), and a relation's target as a link. */
export function attributeOf<T extends Named>(given: T, { needsTarget = false } = {}): T & Typed {
  const implied = given.name[0] === "~" ? "relation" : given.name[0] === "#" ? "label" : undefined;
  if (implied && (given.type ?? implied) !== implied) {
    throw new UserError(`The name ${given.name} is that of a ${implied}, but type says ${given.type}.`);
  }
  const type = given.type ?? implied ?? "label";
  const value = type === "relation" && given.value !== undefined ? noteIdIn(given.value) : given.value;
  if (type === "relation" && (value === "" || (value === undefined && needsTarget))) {
    throw new UserError(`The relation ${given.name} needs its target's noteId as its value.`);
  }
  return { ...given, type, name: implied ? given.name.slice(1) : given.name, value };
}
