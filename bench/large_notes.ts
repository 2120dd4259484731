// Converting and editing notes up to the size limit, beside what Trilium itself takes to give and store them.
import assert from "node:assert/strict";
import { EDIT_BYTES, MB } from "../src/lib/limits.ts";
import { corpusNote } from "./corpus.ts";
import { median, table, timed } from "./measure.ts";

const ROUNDS = 3;
const middle = (round) => `<p>The <strong>blue</strong> kettle whistles at ${round} degrees.</p>`;
const visible = (round) => `The blue kettle whistles at ${round} degrees.`;

export function richText(bytes) {
  const parts = [];
  for (let length = 0; length < bytes - 4_000; length += new TextEncoder().encode(parts.at(-1)).length) {
    parts.push(corpusNote(parts.length).content);
  }
  return parts.toSpliced(parts.length >> 1, 0, middle(0)).join("");
}

export async function largeNotes({ notebook, source }) {
  const row = table("Large notes", "Note", "`read_note`, ms", "`edit_note`, ms", "Bare ETAPI edit, ms", "Peak MB");
  for (const bytes of [MB, EDIT_BYTES]) {
    await using server = await notebook.start(source);
    await using note = await notebook.scratch(richText(bytes));
    const { noteId } = note;
    const path = `notes/${noteId}/content`;
    const [reads, edits, bare] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      reads.push(await timed(() => server.call("read_note", { noteId })));
      const edit = { find: visible(round), replace: visible(round + 1) };
      edits.push(await timed(() => server.call("edit_note", { noteId, edits: [edit] })));
    }
    // Only afterwards, since an edit of ours waits for anyone else who has just saved the note.
    for (let round = 0; round < ROUNDS; round++) {
      bare.push(
        await timed(async () => {
          const stored = await notebook.etapi("GET", path);
          assert.ok(stored.includes(middle(ROUNDS)));
          await notebook.etapi("POST", `notes/${noteId}/revision`);
          await notebook.etapi("PUT", path, `${stored}<p>More.</p>`);
        }),
      );
    }
    row(`${bytes / MB} MB`, median(reads), median(edits), median(bare), server.peakMb());
  }
}
