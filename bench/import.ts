// import_files on 1,000 files, beside the bare ETAPI requests that the same notes need.
import { join } from "node:path";
import { PNG } from "../tests/support/notebook.ts";
import { tempDir } from "../tests/support/process.ts";
import { corpusNote } from "./corpus.ts";
import { atMost, interleaved, table, timed } from "./measure.ts";

const [FOLDERS, NOTES, PICTURES] = [20, 900, 100];

/** Each note has a tag, a property and two links, and every ninth a picture of its own. */
const FILES = Array.from({ length: NOTES }, (_, at) => ({
  folder: at % FOLDERS,
  paragraphs: Array.from({ length: 12 }, (_, line) => corpusNote(at + line).sentence),
  links: [(at + 1) % NOTES, (at * 7 + 3) % NOTES],
  hasPicture: at % (NOTES / PICTURES) === 0,
}));

function writeVault(root) {
  for (let at = 0; at < FOLDERS; at++) Deno.mkdirSync(join(root, `Folder ${at}`), { recursive: true });
  FILES.forEach(({ folder, paragraphs, links, hasPicture }, at) => {
    const blocks = [...paragraphs, ...links.map((to) => `[[Note ${to}]]`), hasPicture ? `![[${at}.png]]` : ""];
    const text = `---\ntags: [tea]\nyear: 2026\n---\n${blocks.join("\n\n")}`;
    Deno.writeTextFileSync(join(root, `Folder ${folder}`, `Note ${at}.md`), text);
    if (hasPicture) Deno.writeFileSync(join(root, `Folder ${folder}`, `${at}.png`), PNG);
  });
}

/** One request at a time, with the HTML ready. */
async function bareRequests({ etapi }, parent) {
  const create = async (parentNoteId, title) =>
    JSON.parse(await etapi("POST", "create-note", { parentNoteId, title, type: "text", content: "" })).note.noteId;
  const [top, folders, ids] = [await create(parent, "vault"), [], []];
  for (let at = 0; at < FOLDERS; at++) folders.push(await create(top, `Folder ${at}`));
  for (const [at, { folder }] of FILES.entries()) ids.push(await create(folders[folder], `Note ${at}`));
  for (const [at, { paragraphs, links, hasPicture }] of FILES.entries()) {
    const noteId = ids[at];
    const blocks = [...paragraphs, ...links.map((to) => `<a class="reference-link" href="#root/${ids[to]}">Note</a>`)];
    if (hasPicture) {
      const file = { ownerId: noteId, role: "image", mime: "image/png", title: `${at}.png`, content: "" };
      const { attachmentId } = JSON.parse(await etapi("POST", "attachments", file));
      await etapi("PUT", `attachments/${attachmentId}/content`, PNG.toBase64());
      blocks.push(`<img src="api/attachments/${attachmentId}/image/${at}.png">`);
    }
    await etapi("PUT", `notes/${noteId}/content`, blocks.map((block) => `<p>${block}</p>`).join(""));
    for (const [name, value] of [["tea", ""], ["year", "2026"]]) {
      await etapi("POST", "attributes", { noteId, type: "label", name, value });
    }
  }
}

export async function importing({ notebook, source }) {
  using files = tempDir();
  writeVault(join(files.path, "vault"));
  await using server = await notebook.start(source, { FILES_DIR: files.path });
  const inScratch = (task) => async () => {
    await using scratch = await notebook.scratch();
    return await timed(() => task(scratch.noteId));
  };
  const [ours, bare] = await interleaved(3, [
    inScratch((parentNoteId) => server.call("import_files", { path: "vault", parentNoteId })),
    inScratch((parent) => bareRequests(notebook, parent)),
  ]);
  const row = table("Importing 1,000 files", "`import_files`, ms", "Bare requests, ms", "Ratio (2)", "Peak MB");
  row(ours, bare, atMost(2, ours / bare), server.peakMb());
}
