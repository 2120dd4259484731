// What everyday tasks cost a model, in calls and in o200k tokens of arguments plus results: deno task bench:tokens
// Runs against TRILIUM_TEST_URL, or else the stand-in, and exits with 1 where a cost is over its target.
import assert from "node:assert/strict";
import { notebook, PNG, scratchFolder } from "../tests/support/notebook.ts";
import { TEXTS } from "../tests/support/texts.ts";

// Not in deno.json, where everyone who runs the server would have to download it.
const TOKENISER = "npm:gpt-tokenizer@4.1.2/encoding/o200k_base";
const { countTokens } = await import(TOKENISER);

const rows = [];

async function measure() {
  await using folder = await scratchFolder();
  await using t = await notebook({ filesDir: folder.path });
  /** One call. `check` shows that the call did the task. */
  const task = async (name, target, tool, args, check) => {
    const result = await t.ok(tool, args);
    await check(result);
    rows.push([name, countTokens(JSON.stringify(args)) + countTokens(result.text), target]);
    return result;
  };

  const sentence = "The <strong>blue</strong> kettle whistles at ninety degrees in the mountains.";
  const filler = "<p>Leaves keep best in a dark tin, away from spices and steam.</p>".repeat(20);
  const noteId = await t.note(
    "Brewing at altitude",
    `<h2>Storage</h2>${filler}<h2>Water</h2><p>${sentence}</p>${filler}`,
  );
  await task(
    "Find a phrase and quote its sentence",
    250,
    "search_notes",
    { search: '"whistles at ninety"' },
    ({ text }) => {
      assert.match(text, /The blue kettle whistles at ninety degrees in the mountains\./);
    },
  );

  const top = await t.note("Projects");
  const leaves = [];
  for (const area of ["Garden and shed", "Kitchen repairs", "Summer travel"]) {
    const areaId = await t.trilium.note(top, area);
    for (const phase of ["Early planning", "Work in progress"]) {
      const phaseId = await t.trilium.note(areaId, phase);
      for (let number = 1; number <= 6; number++) {
        const content = leaves.length < 30 ? "<p>Ask the quartermaster.</p>" : "";
        leaves.push(await t.trilium.note(phaseId, `Meeting notes ${number}`, content));
      }
    }
  }
  await task("Outline of 45 notes, three levels", 900, "get_tree", { noteId: top }, ({ body }) => {
    assert.equal(body.split("\n").length, 46);
  });

  const long = await t.note(
    "Handbook",
    Array.from({ length: 76 }, (_, n) => `<h2>Chapter ${n}</h2>${filler}`).join(""),
  );
  const { body } = await task("One section of a 100 KB note, beyond the section", 150, "read_note", {
    noteId: long,
    section: "Chapter 40",
  }, ({ body }) => {
    assert.match(body, /^## Chapter 40\n/);
  });
  rows.at(-1)[1] -= countTokens(body);

  const find = "The blue kettle whistles at ninety degrees in the mountains.";
  const edits = [{ find, replace: find.replace("ninety", "eighty") }];
  const edit = await task("Change a sentence, given as visible text", 180, "edit_note", { noteId, edits }, async () => {
    assert.ok((await t.content(noteId)).includes(sentence.replace("ninety", "eighty")));
  });
  await task("Undo an edit", undefined, "undo", { operationId: edit.fields.operationId }, async () => {
    assert.ok((await t.content(noteId)).includes(sentence));
  });

  const content = "- [ ] Buy milk\n- [ ] Call the plumber\n- [ ] Book train tickets";
  const journal = await task(
    "A checklist into today's journal",
    150,
    "append_to_journal",
    { content },
    async ({ fields }) => {
      assert.match(await t.content(fields.noteId), /todo-list__label__description">Book train tickets/);
    },
  );
  await t.ok("undo", { operationId: journal.fields.operationId });

  await task("Move a note", 120, "move_notes", { noteIds: [noteId], parentNoteId: top }, async () => {
    assert.deepEqual((await t.meta(noteId)).parentNoteIds, [top]);
  });
  await task("Label 30 search hits", 250, "set_attributes", {
    search: "quartermaster",
    attributes: [{ name: "supplies" }],
  }, async () => {
    assert.equal((await Promise.all(leaves.map(t.owned))).flat().length, 30);
  });

  const board = await t.note("Garden board", "", { type: "book" });
  await t.trilium.label(board, "viewType", "board");
  for (let card = 0; card < 30; card++) {
    const cardId = await t.trilium.note(board, `Weed bed number ${card + 1}`);
    await t.trilium.label(cardId, "status", ["To Do", "In Progress", "Done"][card % 3]);
  }
  await task("Read a board of 30 cards", 700, "read_note", { noteId: board }, ({ body }) => {
    assert.deepEqual(body.split("## ").slice(1).map((column) => column.match(/^- /gm).length), [10, 10, 10]);
  });

  await Deno.writeFile(`${folder.path}/receipt.png`, PNG);
  await task(
    "Attach a file from FILES_DIR",
    200,
    "create_attachment",
    { ownerId: noteId, path: "receipt.png" },
    async ({ json }) => {
      assert.deepEqual(await t.trilium.bytes(`attachments/${json.attachmentId}/content`), PNG);
    },
  );

  const chapters = Array.from({ length: 5 }, (_, n) => `<h2>Chapter ${n}</h2>${filler}`).join("");
  const manual = await t.note("Manual", chapters);
  await task("Split a note into five", 150, "split_note", { noteId: manual }, async () => {
    assert.equal((await t.meta(manual)).childNoteIds.length, 5);
  });
  const merge = { noteIds: (await t.meta(manual)).childNoteIds, intoNoteId: manual };
  await task("Merge five notes into one", 150, "merge_notes", merge, async () => {
    assert.ok((await t.content(manual)).endsWith(chapters));
  });
  await task("Read ten short notes", 1_200, "read_note", { noteIds: leaves.slice(0, 10) }, ({ body }) => {
    assert.equal(body.match(/Ask the quartermaster/g).length, 10);
  });

  for (const [tools, target] of [["all", 8_000], ["compact", 4_000]]) {
    const listed = await (await t.serve({ tools })).tools();
    rows.push([
      `tools/list, ${tools} (${listed.length} tools)`,
      countTokens(JSON.stringify({ tools: listed })),
      target,
    ]);
  }

  const pages = [];
  for (const text of Object.values(TEXTS)) {
    const code = await t.note("Text", text, { type: "code", mime: "text/plain" });
    pages.push(countTokens((await t.ok("get_note", { noteId: code })).text));
  }
  rows.push([`The largest result, over ${pages.length} kinds of long text`, Math.max(...pages), 8_500]);
}

await measure();
const lines = rows.map(([name, tokens, target]) => `| ${name} | ${tokens} | ${target ?? ""} |`);
await Deno.stdout.write(
  new TextEncoder().encode(`| Task (one call) | Tokens | Target |\n| --- | --- | --- |\n${lines.join("\n")}\n`),
);
Deno.exit(rows.some(([, tokens, target]) => tokens > target) ? 1 : 0);
