import { UserError } from "../../../lib/errors.ts";
import type { FilesDir } from "../../../lib/files_dir.ts";
import * as access from "../../access/mod.ts";
import type { NoteKind } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { planImport } from "./plan.ts";
import { entriesIn, type Entry, Vault } from "./vault.ts";
import { writeImport } from "./write.ts";

export interface ImportRequest {
  files: FilesDir;
  path: string;
  parentNoteId: string;
  dryRun: boolean;
}

export interface Imported {
  /** Of the top note, unless this was a dry run. */
  noteId?: string;
  counts: { notes: number; folders: number; files: number; attachedPictures: number };
  /** The titles of the tree, each indented by its depth. */
  outline: string[];
  /** What could not be taken over as it was. */
  report: string[];
}

const MAX_FILES = 1_000;

function outlineOf({ title, children }: Entry, depth: number = 0): string[] {
  return [`${"  ".repeat(depth)}- ${title}`, ...children.flatMap((child) => outlineOf(child, depth + 1))];
}

/** A file or folder of FILES_DIR as notes. Every rule is checked before the first write, once for all notes. */
export async function importFiles(plain: TriliumCall, request: ImportRequest): Promise<Imported> {
  const { files, path, parentNoteId, dryRun } = request;
  const call = { ...plain, files };
  const listing = await files.list(path, MAX_FILES);
  const parent = await access.parentFor(call, parentNoteId);
  const vault = new Vault(listing);
  // Each file is read, created and filled. The folders' steps are added once they are known.
  let [done, total] = [0, vault.files.length * (dryRun ? 1 : 3)];
  const step = (): void => void (++done % 25 === 0 && call.progress(done, Math.max(done, total)));

  const plan = await planImport(call, vault, parent, step);
  for (const skipped of listing.skipped) plan.report.add("skipped", skipped);
  const entries = entriesIn(vault.top);
  const isStored = (entry: Entry): boolean => plan.texts.has(entry) || plan.kinds.has(entry);
  if (!entries.some(isStored)) throw new UserError(["There is nothing to import.", ...plan.report.lines()].join("\n"));
  const kinds: NoteKind[] = [{ type: "text", mime: "text/html" }, ...plan.kinds.values()];
  for (const kind of new Map(kinds.map((kind) => [kind.type + kind.mime, kind])).values()) {
    await access.assertMayCreate(call, kind, parent);
  }

  total = done + 2 * entries.length;
  if (!dryRun) await writeImport(call, { entry: vault.top, parentNoteId: parent.noteId }, plan, step);
  const stored = entries.filter((entry) => plan.kinds.has(entry)).length;
  return {
    noteId: dryRun ? undefined : vault.top.noteId,
    counts: {
      notes: plan.texts.size,
      folders: entries.length - plan.texts.size - stored,
      files: stored,
      attachedPictures: plan.kinds.size - stored,
    },
    outline: outlineOf(vault.top),
    report: plan.report.lines(),
  };
}
