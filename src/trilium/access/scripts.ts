import { UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import { effectiveName } from "../api/attributes.ts";
import type { Attribute, ContentKind, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { findAll } from "./lookup.ts";
import { scriptInMindMap } from "./mind_maps.ts";

const lowerCased = (names: string): Set<string> => new Set(names.toLowerCase().split(" "));

/** With one of these, a note's content is served or applied as it is, whatever its type. */
const SERVED = lowerCased("customResourceProvider shareRaw appCss appTheme iconPack");
/** With one of these, a code note's content runs. */
const RUN = lowerCased("run customRequestHandler widget executeButton scriptInLauncherContent");
const OTHER_LABELS = lowerCased("titleTemplate webViewSrc docName docUrl disableInclusion runAtHour runOnInstance");

/** Their targets run. */
const RELATIONS = (
  "runOnNoteCreation runOnNoteTitleChange runOnNoteChange runOnNoteContentChange runOnNoteDeletion " +
  "runOnBranchCreation runOnBranchChange runOnBranchDeletion runOnChildNoteCreation runOnAttributeCreation " +
  "runOnAttributeChange widget renderNote script searchScript shareJs shareCss shareHtml shareTemplate"
).toLowerCase().split(" ");

const SYSTEM_TYPES = new Set(["launcher", "contentwidget", "doc"]);

export function needsScripts(what: string): UserError {
  return new UserError(`${what}, so it could make Trilium run code. The owner can allow that with ALLOW_SCRIPTS=true.`);
}

export function isScriptAttribute({ type, name, value }: Pick<Attribute, "type" | "name" | "value">): boolean {
  const effective = effectiveName(name);
  if (type === "relation") return RELATIONS.includes(effective) || effective.startsWith("runon");
  // A saved search's bulk action. Its value is JSON, in which a backslash could spell any name.
  if (effective === "action") {
    return /executeScript|addLabel|addRelation|rename|update|\\/i.test(value) && /^\s*\{/.test(value);
  }
  // The UI shows #pageUrl and its like as a link.
  if (effective.endsWith("url") && /^javascript:/i.test(value.replace(/[^!-~]/g, ""))) return true;
  return SERVED.has(effective) || RUN.has(effective) || OTHER_LABELS.has(effective);
}

/** A note as it is or would be. One that does not exist yet has no id. */
export type Candidate = Pick<Note, "type" | "mime" | "attributes" | "parentNoteIds"> & { noteId?: string };

/** Trilium bundles such a note with its parent script, and runs it where a relation points at it. */
export function canRun({ type, mime }: Candidate): boolean {
  return type !== "text" && /script|jsx|html|css|ejs/i.test(mime);
}

async function isTargetOfScriptRelation(call: TriliumCall, noteId: string): Promise<boolean> {
  const search = RELATIONS.map((name) => `~${name}.noteId = ${noteId}`).join(" OR ");
  // Launchers lie in the hidden subtree, which a search from the root leaves out.
  const owners = await Promise.all(["root", "_lbRoot"].map((from) => findAll(call, `# ${search}`, from)));
  return owners.flat().length > 0;
}

/** A script by its kind, wherever it lies and whatever points at it. */
export function isAlwaysLive({ type, mime }: Candidate): boolean {
  return /env\s*=\s*(?:back|front)end/i.test(mime) || SYSTEM_TYPES.has(type.toLowerCase());
}

export async function isLive(call: TriliumCall, note: Candidate, seen: Set<string> = new Set()): Promise<boolean> {
  if (isAlwaysLive(note)) return true;
  const labels = note.attributes.filter(({ type }) => type === "label").map(({ name }) => name.toLowerCase());
  if (labels.some((name) => SERVED.has(name) || (note.type !== "text" && RUN.has(name)))) return true;
  if (!canRun(note)) return false;
  if (note.noteId && await isTargetOfScriptRelation(call, note.noteId)) return true;
  for (const parentId of note.parentNoteIds.filter((id) => !seen.has(id))) {
    seen.add(parentId);
    const parent = await call.notes.get(parentId);
    if (parent && canRun(parent) && await isLive(call, parent, seen)) return true;
  }
  return false;
}

/** Covers a script's title too, which Trilium puts into the code that it runs. */
export async function assertNotScript(call: TriliumCall, note: Candidate): Promise<void> {
  if (call.grant.allowScripts || !await isLive(call, note)) return;
  throw needsScripts(`${note.noteId ? `Note ${note.noteId} is or` : "The note"} would be a live script, style or page`);
}

type FileKind = ContentKind & { role?: string };

/** Trilium serves an image from its own origin, under whatever mime it has. */
export function assertNotPage(call: TriliumCall, { type, role, mime }: FileKind): void {
  const isPage = (type ?? role) === "image" && /html|xml/i.test(mime) && !/^image\/svg\+xml/i.test(mime);
  if (isPage && !call.grant.allowScripts) throw needsScripts(`An image of type ${mime} is a page`);
}

/** Checks content other than a text note's HTML, in the formats that can carry a script. */
export async function assertInertFile(call: TriliumCall, kind: FileKind, bytes: Uint8Array): Promise<void> {
  if (call.grant.allowScripts) return;
  const script = kind.type === "mindMap" && scriptInMindMap(toText(bytes));
  if (script) throw needsScripts(script);
  assertNotPage(call, kind);
  if (await isScriptedSvg(kind.mime, bytes)) throw needsScripts("The SVG holds a script or handler");
}

export async function isScriptedSvg(mime: string, bytes: Uint8Array): Promise<boolean> {
  return /svg/i.test(mime) && (await loadRichtext()).isActiveSvg(toText(bytes));
}
