import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";

Deno.test("labels and relations are created, read, changed and deleted", async () => {
  await using t = await notebook();
  const [noteId, a, b] = [await t.note("Book"), await t.note("A"), await t.note("B")];
  const label = (await t.ok("create_attribute", { noteId, type: "label", name: "#year", value: "1954" })).json;
  const relation = (await t.ok("create_attribute", { noteId, type: "relation", name: "author", value: a })).json;
  assert.equal((await t.ok("get_attribute", { attributeId: label.attributeId })).json.name, "year");

  const patched = (await t.ok("update_attribute", { attributeId: label.attributeId, value: "1955" })).json;
  assert.equal(patched.attributeId, label.attributeId);
  const retargeted = (await t.ok("update_attribute", { attributeId: relation.attributeId, value: `#root/${b}` })).json;
  await t.ok("update_attribute", { attributeId: label.attributeId, name: "published", isInheritable: true });
  assert.deepEqual(await t.owned(noteId), [`author=${b}`, "published=1955"]);

  await t.ok("delete_attribute", { attributeId: retargeted.attributeId });
  assert.deepEqual(await t.owned(noteId), ["published=1955"]);
  await t.fails("delete_attribute", { attributeId: retargeted.attributeId }, /no attribute/);
});

Deno.test("an attribute that Trilium would take over, rename or leave dangling is refused", async () => {
  await using t = await notebook();
  const [noteId, other] = [await t.note("A"), await t.note("B")];
  const attributeId = await t.trilium.label(other, "mine", "1");
  await t.fails("create_attribute", { noteId, type: "label", name: "x", attributeId }, /not free/);
  await t.fails("create_attribute", { noteId, type: "label", name: "due date" }, /not an attribute name/);
  await t.fails("create_attribute", { noteId, type: "relation", name: "to", value: "noSuchNote12" }, /no note/);
  await t.fails("create_attribute", { noteId, type: "relation", name: "to" }, /target/);
  assert.deepEqual([await t.owned(noteId), await t.owned(other)], [[], ["mine=1"]]);
});

Deno.test("set_attributes adds what is missing, or sets the values of a name", async () => {
  await using t = await notebook();
  const noteId = await t.note("A");
  const set = async (attributes, more) =>
    (await t.ok("set_attributes", { noteIds: [noteId], attributes, ...more })).fields;
  await set([{ name: "tag", value: "a" }, { name: "tag", value: "b" }, { name: "~in", value: t.box }]);
  assert.equal((await set([{ name: "Tag", value: "a" }])).unchanged, "1");
  assert.equal((await set([{ name: "other" }], { dryRun: true })).changed, "1");
  assert.deepEqual(await t.owned(noteId), [`in=${t.box}`, "tag=a", "tag=b"]);
  await set([{ name: "tag", value: "c" }], { mode: "set" });
  assert.deepEqual(await t.owned(noteId), [`in=${t.box}`, "tag=c"]);
  await t.fails(
    "set_attributes",
    { noteIds: [noteId], attributes: [{ name: "fine" }, { name: "run" }] },
    /Nothing was/,
  );
  await t.fails("set_attributes", { attributes: [{ name: "x" }] }, /either noteIds or search/);
});

Deno.test("an inheritable label shows on the child as inherited, and is removed only at its owner", async () => {
  await using t = await notebook();
  const child = await t.note("Child");
  await t.ok("set_attributes", {
    noteIds: [t.box],
    attributes: [{ name: "area", value: "my home", isInheritable: true }],
  });
  assert.match((await t.ok("read_note", { noteId: child })).fields.inherited, /#area="my home"/);
  await t.fails(
    "remove_attributes",
    { noteIds: [child], attributes: [{ name: "area" }] },
    new RegExp(`from note ${t.box}`),
  );
  await t.ok("remove_attributes", { noteIds: [t.box], attributes: [{ name: "area", value: "other" }] });
  assert.deepEqual(await t.owned(t.box), ["area=my home"]);
  await t.ok("remove_attributes", { noteIds: [t.box], attributes: [{ name: "area" }] });
  assert.deepEqual(await t.owned(t.box), []);
});

Deno.test("a bulk change labels the hits of a search and no near-miss, with progress", async () => {
  await using t = await notebook();
  const hits = [await t.note("Quokkabudget one"), await t.note("Two", "<p>the quokkabudget</p>")];
  const nearMiss = await t.note("Quokkagadget");
  const progress = [];
  const onprogress = (step) => progress.push([step.progress, step.total]);
  const { fields } = await t.ok("set_attributes", { search: "quokkabudget", attributes: [{ name: "money" }] }, {
    onprogress,
  });
  assert.equal(fields.changed, "2");
  // In a larger notebook, building the index reports first.
  const base = progress.at(-3)?.[0] ?? 0;
  assert.deepEqual(progress.slice(-2), [[base + 1, base + 2], [base + 2, base + 2]]);
  assert.deepEqual(await Promise.all([...hits, nearMiss].map(t.owned)), [["money"], ["money"], []]);
});

Deno.test("a bulk change names each note that failed, and refuses more than 1,000", async () => {
  await using t = await notebook();
  const noteId = await t.note("A");
  const attributes = [{ name: "x" }];
  const { fields, body } = await t.ok("set_attributes", { noteIds: ["gone1", noteId, "gone2", "_share"], attributes });
  assert.deepEqual([fields.changed, fields.skipped], ["1", "3"]);
  assert.match(body, /gone1 gone2: There is no note.*\n.*_share is one of Trilium's system notes/);
  const noteIds = Array.from({ length: 1_001 }, (_, index) => `note${index}`);
  await t.fails("set_attributes", { noteIds, attributes }, /1000 notes at most/);
});

Deno.test("a cancelled bulk change stops between two notes", async () => {
  await using t = await notebook({ standIn: true });
  const noteIds = [];
  for (let index = 0; index < 30; index++) noteIds.push(await t.note(`N${index}`));
  const controller = new AbortController();
  const onprogress = ({ progress }) => progress === 3 && controller.abort();
  const attributes = [{ name: "a" }, { name: "b" }];
  await assert.rejects(t.call("set_attributes", { noteIds, attributes }, { signal: controller.signal, onprogress }));
  // This waits in the queue of the note that may have been under way.
  await t.ok("set_attributes", { noteIds: noteIds.slice(0, 5), attributes, dryRun: true });
  const counts = (await Promise.all(noteIds.map(t.owned))).map((owned) => owned.length).join("");
  assert.match(counts, /^2{3,4}0+$/);
});
