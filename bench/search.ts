// The index beside Trilium's own search, on the largest notebook.
import assert from "node:assert/strict";
import { corpusId, corpusNote, corpusWord } from "./corpus.ts";
import { atMost, figure, interleaved, median, table, timed } from "./measure.ts";
import { buildIndex } from "./notebook.ts";

const QUERIES = [
  ["A rare word", { search: corpusWord(5_000) }],
  ["A common word", { search: "budget" }],
  ["A word of nearly every note", { search: "the" }],
  ["Two words", { search: "budget review" }],
  ["A quoted sentence", { search: `"${corpusNote(1_234).sentence}"` }],
  ["Three words, one of them in no note", { search: "budget review xyzzy" }],
  ["A common word, by title", { search: "budget", orderBy: "title" }],
  ["A common word, in a large subtree", { search: "budget", ancestorNoteId: corpusId(3) }],
  ["A common word, in a small subtree", { search: "budget", ancestorNoteId: corpusId(20) }],
];

export async function search({ notebook: small, large: notebook = small, source, bundle }) {
  const built = table(`Indexing ${figure(notebook.size)} notes`, "", "Seconds", "A request to Trilium meanwhile, ms");
  await using stack = new AsyncDisposableStack();
  const servers = [];
  for (const program of [source, bundle]) {
    const server = stack.use(await notebook.start(program));
    servers.push(server);
    const waits = [];
    const knock = async () => waits.push(await timed(() => notebook.etapi("GET", "notes/root")));
    const ms = await timed(() => buildIndex(server, knock));
    built(program.name, ms / 1_000, `median ${figure(median(waits))}, longest ${figure(Math.max(...waits))}`);
  }

  const row = table("Warm search, ms", "Query", "Hits", "Source", "Bundle", "Trilium", "Source over Trilium (0.1)");
  for (const [name, query] of QUERIES) {
    let total;
    const ask = (server) => async () => {
      const found = JSON.parse(await server.call("search_notes", { ...query, debug: true }));
      assert.ok(found.debug.answeredBy === "index" && found.results.some((hit) => hit.passage));
      total = found.total;
    };
    const tasks = [...servers.map(ask), () => notebook.etapi("GET", `notes?${new URLSearchParams(query)}`)];
    const [first, second, own] = await interleaved(5, tasks.map((task) => () => timed(task)));
    row(name, total.toLocaleString("en"), first, second, own, atMost(0.1, first / own));
  }

  const memory = table("Memory with the index, MB (300)", "", "Source", "Bundle");
  memory("After those searches", ...servers.map((server) => atMost(300, server.residentMb())));
  memory("Peak", ...servers.map((server) => atMost(300, server.peakMb())));
}
