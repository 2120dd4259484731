// Reading a long PDF and a photo, and the memory that stays afterwards.
import assert from "node:assert/strict";
import { pdf } from "../tests/support/documents.ts";
import { picture } from "../tests/support/pictures.ts";
import { seeded } from "../tests/support/random.ts";
import { corpusNote } from "./corpus.ts";
import { atMost, delay, median, table, timed } from "./measure.ts";

const ROUNDS = 3;
const SETTLE_MS = 3_000;

/** 250 pages of 50 full lines. */
function manual() {
  const words = (page) => corpusNote(page).content.replace(/<[^>]*>|[^a-z ]/gi, " ").replace(/ +/g, " ").repeat(40);
  return pdf(Array.from({ length: 250 }, (_, page) => words(page).match(/.{90}/g).slice(0, 50)));
}

/** 12 megapixels, with a camera's grain. */
function photo() {
  const random = seeded(1);
  return picture(4_000, 3_000, (x, y) => [x / 20, y / 15, 100].map((value) => value + random.int(0, 12)), "jpeg");
}

async function upload(notebook, parentNoteId, type, mime, body) {
  const fields = { parentNoteId, title: "File", type, mime, content: "" };
  const { noteId } = JSON.parse(await notebook.etapi("POST", "create-note", fields)).note;
  const headers = { authorization: notebook.token, "content-type": "application/octet-stream" };
  const response = await fetch(`${notebook.url}/etapi/notes/${noteId}/content`, { method: "PUT", headers, body });
  assert.equal(response.status, 204);
  return noteId;
}

export async function files({ notebook, source, bundle }) {
  await using folder = await notebook.scratch();
  const noteId = await upload(notebook, folder.noteId, "file", "application/pdf", manual());
  const photoId = await upload(notebook, folder.noteId, "image", "image/jpeg", photo());
  const reads = [
    [{ noteId }, /\[page 1\]/],
    [{ noteId, section: "page 250" }, /\[page 250\]/],
    [{ noteId, page: 125 }, /\[page 125\]/],
    [{ noteId: photoId }, /shown as a JPEG/],
  ];
  const row = table(
    "Files (a PDF's first page within 3,000 ms)",
    "Program",
    "First of 250 pages, ms",
    "A later page, ms",
    "A page as a picture, ms",
    "A 12-megapixel photo, ms",
    "Peak MB",
    "MB afterwards",
  );
  for (const program of [source, bundle]) {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      await using server = await notebook.start(program, { SEARCH_INDEX: "off" });
      const times = [];
      for (const [args, expected] of reads) {
        times.push(await timed(async () => assert.match(await server.call("read_note", args), expected)));
      }
      await delay(SETTLE_MS);
      rounds.push([...times, server.peakMb(), server.residentMb()]);
    }
    const [first, ...others] = rounds[0].map((_, column) => median(rounds.map((round) => round[column])));
    row(program.name, atMost(3_000, first), ...others);
  }
}
