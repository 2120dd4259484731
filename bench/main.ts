// deno task bench [PART...]: see docs/performance.md. Memory is read from /proc, so it runs on Linux.
import { cpus } from "node:os";
import { tempDir } from "../tests/support/process.ts";
import { besidePeer } from "./beside_peer.ts";
import { clipper } from "./clipper.ts";
import { files } from "./files.ts";
import { growth } from "./growth.ts";
import { importing } from "./import.ts";
import { http } from "./http.ts";
import { journal } from "./journal.ts";
import { largeNotes } from "./large_notes.ts";
import { print } from "./measure.ts";
import { openNotebook } from "./notebook.ts";
import { ourPrograms, PEER } from "./programs.ts";
import { ranking } from "./ranking.ts";
import { search } from "./search.ts";
import { silverbullet } from "./silverbullet.ts";

const PARTS = {
  peer: besidePeer,
  search,
  ranking,
  growth,
  notes: largeNotes,
  journal,
  import: importing,
  files,
  clipper,
  silverbullet,
  http,
};

function notebookAt(prefix, size, noteBytes) {
  const [url, token] = ["URL", "TOKEN"].map((name) => Deno.env.get(`${prefix}_${name}`));
  return url && token ? openNotebook(url, token, size, noteBytes) : undefined;
}

const parts = Deno.args.length > 0 ? Deno.args : Object.keys(PARTS);
const notebook = parts.every((name) => Object.hasOwn(PARTS, name)) && await notebookAt("TRILIUM_TEST", 2_000);
if (!notebook) {
  print(
    `Usage: deno task bench [${Object.keys(PARTS).join("] [")}]\n` +
      "Set TRILIUM_TEST_URL and TRILIUM_TEST_TOKEN to a Trilium that holds nothing of value: it is given 2,000 notes.\n" +
      "Optionally TRILIUM_LARGE_URL and TRILIUM_LARGE_TOKEN (given 20,000), TRILIUM_CLIPPINGS_URL and " +
      "TRILIUM_CLIPPINGS_TOKEN (given 3,000 of 60 KB), and SB_TEST_URL and SB_TEST_TOKEN.",
  );
  Deno.exit(1);
}

using folder = tempDir();
const large = await notebookAt("TRILIUM_LARGE", 20_000);
const clippings = await notebookAt("TRILIUM_CLIPPINGS", 3_000, 60_000);
const setup = { notebook, large, clippings, folder: folder.path, ...await ourPrograms(folder.path) };
print(
  `${cpus().length} cores of ${cpus()[0].model}, load ${Deno.loadavg()[0].toFixed(1)}; Deno ${Deno.version.deno}; ` +
    `Trilium ${notebook.version}; the peer is ${PEER}. Times are medians, and a heading's brackets hold its target.`,
);
for (const name of parts) await PARTS[name](setup);
