import { UserError } from "../../lib/errors.ts";
import type { Renaming } from "../api/attribute_mentions.ts";
import { isLink, isPassword } from "../api/attributes.ts";
import { strongParentIds } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { assertMayChange } from "./attribute_rules.ts";
import { deletableSubtree, writableParentIds } from "./deletion.ts";
import { assertMayCreate, cannotTouch, parentFor } from "./placement.ts";
import { assertNotScript } from "./scripts.ts";
import { assertNotShared } from "./sharing.ts";
import { isTemplateRelation } from "./templates.ts";
import { assertWritable, isUnder, writableNote } from "./visibility.ts";

// The rules for jobs that change many notes. They are all asked before the first write, and each write asks its own again.

/** A note whose content may move into new children. */
export async function splittableNote(call: TriliumCall, noteId: string): Promise<Note> {
  const note = await parentFor(call, noteId);
  await assertNotScript(call, note);
  await assertMayCreate(call, note, note);
  return note;
}

/** A note that may take in what others hold. */
export async function mergeTarget(call: TriliumCall, noteId: string): Promise<Note> {
  const target = await writableNote(call, noteId);
  await assertNotScript(call, target);
  await assertNotShared(call, target);
  return target;
}

/** A note that may be emptied into `target`, and then deleted from all its places. */
export async function mergeSource(call: TriliumCall, noteId: string, target: Note): Promise<Note> {
  const source = await writableNote(call, noteId);
  await assertNotScript(call, source);
  await deletableSubtree(call, source);
  const places = strongParentIds(source).length;
  if (places > 1 && (await writableParentIds(call, source)).length < places) throw cannotTouch(source);
  if (await isUnder(call, target, source.noteId)) {
    throw new UserError(
      `Note ${target.noteId} lies below ${source.noteId}, and would be deleted with it. Merge the other way round, or ` +
        "move it out first.",
    );
  }
  return source;
}

/**
 * Why a visible note that a job affects only in passing cannot be changed, if it cannot. `check` asks the rules for the
 * change itself. The job goes on, and names the note.
 */
export async function obstacleTo(
  call: TriliumCall,
  note: Note,
  check: () => Promise<unknown>,
): Promise<string | undefined> {
  try {
    await assertWritable(call, note);
    await check();
  } catch (error) {
    // Its subclasses say that Trilium failed, or is busy.
    if (error instanceof UserError && error.constructor === UserError) return error.message;
    throw error;
  }
}

/** Either name must be one that the caller may both add and remove, on any note. */
export async function assertRenamable(call: TriliumCall, top: Note, { type, name, newName }: Renaming): Promise<void> {
  for (const each of [name, newName]) {
    const attribute = { type, name: each, value: "" };
    if (isLink(attribute) || isTemplateRelation(attribute) || isPassword(attribute)) {
      throw new UserError(`${each} is Trilium's own ${type}, and cannot take part in a renaming.`);
    }
    await assertMayChange(call, { ...top, attributes: [] }, attribute, false);
  }
}
