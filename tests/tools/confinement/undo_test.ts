// A confined caller sees what a wider one did to its notes, also where that reached outside.
import assert from "node:assert/strict";
import { notebook } from "../../support/notebook.ts";
import { MARKER } from "../../support/planted.ts";
import { snapshot } from "../../support/snapshot.ts";

/** `own` lies inside, `far` under `outside`, and `both` under `inside`, `own` and `outside`. */
async function arrange(t) {
  const [inside, outside] = [await t.note("Inside", ""), await t.note(MARKER, "")];
  const [own, far] = [await t.trilium.note(inside, "Own", ""), await t.trilium.note(outside, "Far", "")];
  const both = await t.trilium.note(own, "Both", "");
  await t.trilium.etapi("POST", "branches", { noteId: both, parentNoteId: inside });
  const { branchId } = await t.trilium.etapi("POST", "branches", { noteId: both, parentNoteId: outside });
  const relation = { noteId: own, type: "relation", name: "see", value: outside };
  const { attributeId } = await t.trilium.etapi("POST", "attributes", relation);
  const move = (noteId, from, to) => ["move_notes", { noteIds: [noteId], fromParentNoteId: from, parentNoteId: to }];
  const ofPlaces = [
    ["create_branch", { noteId: own, parentNoteId: outside }],
    ["update_branch", { branchId, prefix: "Draft" }],
    ["delete_branch", { branchId }],
    ["delete_note", { noteId: both }],
    move(far, outside, inside),
    move(both, outside, far),
    move(both, own, far),
  ];
  const ofRelations = [["create_attribute", { ...relation, name: "cites" }], ["delete_attribute", { attributeId }]];
  return { inside, outside, own, both, ofPlaces, ofRelations };
}

for (const setting of ["root", "writeRoot"]) {
  Deno.test(`an undo changes nothing outside the ${setting}, and names no hidden note`, async () => {
    await using t = await notebook({ allowSharing: true });
    const { inside, outside, own, both, ofPlaces, ofRelations } = await arrange(t);
    const narrow = await t.withGrant({ allowSharing: false, trilium: { writeRoot: inside, [setting]: inside } });
    const sharing = ["create_branch", { noteId: own, parentNoteId: "_share" }];
    for (const [tool, args] of [...ofPlaces, sharing, ...setting === "root" ? ofRelations : []]) {
      const { operationId } = (await t.ok(tool, args)).fields;
      const before = await snapshot(t);
      const listed = await narrow.ok("list_changes", { operationId });
      const refusal = await narrow.fails("undo", { operationId }, /out of your reach|is read-only|ALLOW_SHARING/);
      assert.deepEqual(await snapshot(t), before, tool);
      if (setting === "root") assert.doesNotMatch(listed.text + refusal.text, new RegExp(`${MARKER}|${outside}`));
      await t.ok("undo", { operationId });
    }
    const deletion = await t.ok("delete_note", { noteId: both });
    const { operationId } = (await t.ok("undo", { operationId: deletion.fields.operationId })).fields;
    await narrow.fails("undo", { operationId }, /out of your reach|is read-only/);
    assert.ok((await t.meta(outside)).childNoteIds.includes(both));
  });
}
