// What a job and its undo must leave as it was.
import assert from "node:assert/strict";

/** All that a person sees below `topId`. An attachment's id stands as its hash, since one that comes back gets a new id. */
export async function snapshot(t, topId = t.box) {
  const notes = {};
  const ids = new Set([topId]);
  for (const noteId of ids) {
    const { title, type, mime, childNoteIds, parentNoteIds, attributes } = await t.meta(noteId);
    for (const id of childNoteIds) ids.add(id);
    const attachments = await t.attachments(noteId);
    notes[noteId] = {
      title,
      type,
      mime,
      childNoteIds,
      parentNoteIds: parentNoteIds.toSorted(),
      content: attachments.reduce(
        (content, { attachmentId, blobId }) => content.replaceAll(attachmentId, blobId),
        await t.content(noteId),
      ),
      attributes: attributes.filter((each) => each.noteId === noteId)
        .map(({ type, name, value, isInheritable }) => [type, name, value, isInheritable].join(" ")).sort(),
      attachments: attachments.map((each) => [each.title, each.blobId, !!each.utcDateScheduledForErasureSince].join())
        .sort(),
    };
  }
  return notes;
}

/** Runs a job after a dry run of it, then its undo, the undo of that, and a last undo. `check` sees the job's result. */
export async function doneAndUndone(t, tool, args, check, { hasDryRun = true } = {}) {
  const before = await snapshot(t);
  if (hasDryRun) assert.equal((await t.ok(tool, { ...args, dryRun: true })).fields.operationId, undefined);
  assert.deepEqual(await snapshot(t), before);
  const result = await t.ok(tool, args);
  await check(result);
  const after = await snapshot(t);
  let { fields } = result;
  for (const expected of [before, after, before]) {
    assert.equal(fields.cannotBeUndone, undefined);
    ({ fields } = await t.ok("undo", { operationId: fields.operationId }));
    assert.deepEqual(await snapshot(t), expected);
  }
}
