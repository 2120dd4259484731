import { ConflictError, UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import * as access from "../access/mod.ts";
import { ownedAttributes } from "../api/attributes.ts";
import { branchIdOf, childIdsOf } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { withRollback } from "../changes/apply.ts";
import { canLink, type Repointing, repointLinks, repointQuery } from "../formats/note_links.ts";
import { childIdsInOrder } from "./child_order.ts";
import { replaceAttribute } from "./attributes.ts";
import { type Copies, copyAttachments, referToCopies } from "./copies.ts";
import { destroy } from "./delete.ts";
import { addGrafts, graft, type Grafted, planAttributesFrom } from "./merge_attributes.ts";
import { type MergedContent, planContent } from "./merge_content.ts";
import { relocate } from "./move.ts";
import { type Backlink, backlinkOf, type Referrer, referrersOf } from "./referrers.ts";
import { writeContent } from "./write_content.ts";

export interface Merged {
  merged: number;
  attachments: number;
  children: number;
  attributes: number;
  /** The notes whose links, relations or query now lead to the target. */
  repointed: Backlink[];
  /** Those that the caller may not change. */
  notRepointed: Backlink[];
  /** Attributes that the target did not get, as Trilium writes them. */
  attributesLeft: string[];
}

interface Plan {
  target: Note;
  sources: Note[];
  repointing: Repointing;
  content: MergedContent;
  /** The branches to move. */
  childBranchIds: string[];
  grafts: Grafted[];
  referrers: Referrer[];
  summary: Merged;
}

/** A child that lies under the target already, or under two sources, loses only its spare place with the deletion. */
async function planChildren(call: TriliumCall, sources: Note[], target: Note): Promise<string[]> {
  const settled = new Set([...childIdsOf(target), ...sources.map(({ noteId }) => noteId)]);
  const branchIds: string[] = [];
  for (const source of sources) {
    const ids = (await childIdsInOrder(call, source)).filter((id) => !settled.has(id));
    for (const child of await access.notesById(call, ids)) {
      await access.assertMayMove(call, child, await access.parentFor(call, target.noteId));
      settled.add(child.noteId);
      branchIds.push(branchIdOf(source.noteId, child.noteId));
    }
  }
  return branchIds;
}

function obstacleToRepointing(call: TriliumCall, referrer: Referrer, to: string): Promise<string | undefined> {
  const { note, relations, hasLink } = referrer;
  return access.obstacleTo(call, note, async () => {
    for (const relation of relations) await access.assertMayChange(call, note, { ...relation, value: to }, true);
    if (!hasLink) return;
    if (!canLink(note)) throw new UserError(`The links of a ${note.type} note cannot be changed.`);
    await access.assertNotScript(call, note);
    await access.assertNotShared(call, note);
  });
}

async function planMerge(call: TriliumCall, noteIds: string[], intoNoteId: string): Promise<Plan> {
  const target = await access.mergeTarget(call, intoNoteId);
  const ids = new Set(noteIds.map((id) => access.resolveId(call, id)));
  ids.delete(target.noteId);
  if (ids.size === 0) throw new UserError("noteIds names no note but the one to merge into.");
  const sources: Note[] = [];
  for (const id of ids) sources.push(await access.mergeSource(call, id, target));
  const content = await planContent(call, sources, target);
  const childBranchIds = await planChildren(call, sources, target);
  const { grafts, left } = await planAttributesFrom(call, sources, target);
  const attributes = grafts.length;

  const [referrers, blocked]: [Referrer[], Referrer[]] = [[], []];
  for (const found of await referrersOf(call, ids)) {
    // The target gets no relation to itself, and its new content is repointed already.
    const isTarget = found.note.noteId === target.noteId;
    const referrer = isTarget ? { ...found, relations: [], hasLink: found.hasLink && !content.render } : found;
    if (isTarget && !referrer.hasLink) continue;
    (await obstacleToRepointing(call, referrer, target.noteId) ? blocked : referrers).push(referrer);
  }
  const changed = sources.length + childBranchIds.length + referrers.length;
  if (changed > BULK_NOTES) {
    throw new UserError(`That merge would change ${changed} notes, and one change takes ${BULK_NOTES} at most.`);
  }
  for (const { note, relations } of referrers) {
    grafts.push(...relations.map((relation) => graft(note, { ...relation, value: target.noteId })));
  }
  const summary = {
    merged: sources.length,
    attachments: content.attachments.length,
    children: childBranchIds.length,
    attributes,
    repointed: referrers.map(backlinkOf),
    notRepointed: blocked.map(backlinkOf),
    attributesLeft: left,
  };
  const repointing = { from: ids, to: target.noteId };
  return { target, sources, repointing, content, childBranchIds, grafts, referrers, summary };
}

async function repoint(call: TriliumCall, referrer: Referrer, repointing: Repointing, copies: Copies): Promise<void> {
  const { note: { noteId }, hasLink, query } = referrer;
  if (hasLink) {
    await writeContent(call, noteId, {
      rewrite: (stored, note) => repointLinks(note, referToCopies(stored, copies), repointing),
    });
  }
  if (!query) return;
  await withLock(call, noteId, async () => {
    const note = await access.writableNote(call, noteId);
    const label = note.attributes.find(({ attributeId }) => attributeId === query.attributeId);
    if (label) await replaceAttribute(call, note, label, { ...label, value: repointQuery(label.value, repointing) });
  });
}

/** Whatever a person has added to a source meanwhile would be deleted with it. */
async function deleteEmptied(call: TriliumCall, source: Note, { sources, target }: Plan): Promise<void> {
  await withLock(call, source.noteId, async () => {
    const current = await call.notes.get(source.noteId);
    if (!current) return;
    const known = new Set(source.attributes.map(({ attributeId, value }) => attributeId + value));
    const safe = new Set([
      ...(await call.etapi.note(target.noteId)).childNoteIds,
      ...sources.map((each) => each.noteId),
    ]);
    const isAsRead = current.blobId === source.blobId && current.childNoteIds.every((id) => safe.has(id)) &&
      ownedAttributes(current).every(({ attributeId, value }) => known.has(attributeId + value));
    if (!isAsRead) throw new ConflictError(`Note ${source.noteId} was changed during the merge. Try again.`);
    await destroy(call, current);
  });
}

/** A source below another has to go first, or it would go unchecked with that one. */
async function innermostFirst(call: TriliumCall, sources: Note[]): Promise<Note[]> {
  const depths = new Map<Note, number>();
  for (const source of sources) {
    const current = await call.notes.get(source.noteId) ?? source;
    const above = await Promise.all(sources.map(({ noteId }) => access.isUnder(call, current, noteId)));
    depths.set(source, above.filter(Boolean).length);
  }
  return sources.toSorted((a, b) => depths.get(b)! - depths.get(a)!);
}

async function carryOut(call: TriliumCall, plan: Plan): Promise<void> {
  const { target, sources, content: { attachments, render, moved }, childBranchIds, grafts, referrers } = plan;
  const total = 1 + childBranchIds.length + grafts.length + referrers.length + sources.length;
  let done = 0;
  const step = (): void => call.progress(++done, total);

  const copies = await copyAttachments(call, attachments, target.noteId);
  if (render) await writeContent(call, target.noteId, { rewrite: (stored) => render(stored, copies), moved });
  step();
  for (const branchId of childBranchIds) {
    await relocate(call, await call.etapi.branch(branchId), target);
    step();
  }
  await addGrafts(call, grafts, step);
  for (const referrer of referrers) {
    await repoint(call, referrer, plan.repointing, copies);
    step();
  }
  // Last, so that nothing is ever held only by a deleted note.
  for (const source of await innermostFirst(call, sources)) {
    await deleteEmptied(call, source, plan);
    step();
  }
}

type MergeRequest = { noteIds: string[]; intoNoteId: string; dryRun?: boolean };

/** Moves all that the notes hold into another, points what led to them at that one, and deletes them. */
export function mergeNotes(call: TriliumCall, { noteIds, intoNoteId, dryRun }: MergeRequest): Promise<Merged> {
  access.assertMayDelete(call);
  return withLock(call, TREE, async () => {
    const plan = await planMerge(call, noteIds, intoNoteId);
    const { render, moved } = plan.content;
    // A trial run of the write finds what the guards or the size limit would refuse, while nothing has changed.
    if (render) {
      await writeContent(call, plan.target.noteId, {
        rewrite: (stored) => render(stored, new Map()),
        moved,
        dryRun: true,
      });
    }
    if (dryRun) return plan.summary;
    call.operation.isIndivisible = true;
    await withRollback(call, () => carryOut(call, plan));
    return plan.summary;
  });
}
