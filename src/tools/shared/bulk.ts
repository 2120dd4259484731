import { z } from "zod";
import type { Call } from "../../journal/call.ts";
import { BackendError, UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import type { Trilium } from "../../trilium/mod.ts";
import type { Reply } from "../define.ts";
import { NoteId } from "./params.ts";

export const NoteIds = z.array(NoteId).min(1).max(BULK_NOTES, `one change takes ${BULK_NOTES} notes at most`);

export const TARGETS = {
  noteIds: NoteIds.optional(),
  search: z.string().optional().describe("Instead of noteIds: every hit of this search_notes query"),
};

export interface Target {
  noteId: string;
  title?: string;
}

export function targetsOf(noteIds: string[]): Target[] {
  return [...new Set(noteIds)].map((noteId) => ({ noteId }));
}

type Selection = { noteIds?: string[]; search?: string };

export async function selectTargets({ noteIds, search }: Selection, trilium: Trilium): Promise<Target[]> {
  if ((noteIds === undefined) === (search === undefined)) throw new UserError("Give either noteIds or search.");
  const targets = noteIds ? targetsOf(noteIds) : await trilium.selectNotes({ search });
  if (targets.length <= BULK_NOTES) return targets;
  throw new UserError(
    `That selects ${targets.length} notes, and one change takes ${BULK_NOTES} at most. Narrow it down.`,
  );
}

/**
 * Changes the notes one by one; `change` returns whether it changed its note. A note that fails is named and the rest go on,
 * unless Trilium itself has stopped answering. Cancelling stops between two notes.
 */
export async function changeEach<T extends Target>(
  targets: T[],
  { cancelled, progress }: Call,
  { verb, dryRun = false }: { verb: string; dryRun?: boolean },
  change: (target: T) => Promise<boolean>,
): Promise<Reply> {
  const changed: T[] = [];
  const failures = new Map<string, string[]>();
  let unchanged = 0;
  for (const [index, target] of targets.entries()) {
    cancelled.throwIfAborted();
    try {
      if (await change(target)) changed.push(target);
      else unchanged++;
    } catch (error) {
      if (!(error instanceof UserError) || targets.length === 1) throw error;
      if (error instanceof BackendError && error.code === undefined) throw error;
      // Notes that failed alike share a line.
      const reason = error.message.replaceAll(target.noteId, "ID");
      failures.set(reason, [...failures.get(reason) ?? [], target.noteId]);
    }
    progress(index + 1, targets.length);
  }

  const failed = [...failures].map(([reason, ids]) =>
    `${ids.join(" ")}: ${ids.length === 1 ? reason.replace(/\bID\b/g, ids[0]!) : reason}`
  );
  const skipped = targets.length - changed.length - unchanged;
  if (skipped > 0 && skipped === targets.length) throw new UserError(`Every note failed.\n${failed.join("\n")}\n`);
  const shown = dryRun ? changed.slice(0, 50).map(({ noteId, title }) => title ? `${title} (${noteId})` : noteId) : [];
  if (changed.length > shown.length && dryRun) shown.push(`and ${changed.length - shown.length} more`);
  return {
    fields: {
      dryRun: dryRun || undefined,
      [verb]: changed.length,
      unchanged: unchanged || undefined,
      skipped: skipped || undefined,
    },
    text: [...failed.map((line) => `Skipped ${line}`), ...shown].join("\n") || undefined,
  };
}
