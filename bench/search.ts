// The index beside Trilium's own search.
import assert from "node:assert/strict";
import { join } from "node:path";
import { tempDir } from "../tests/support/process.ts";
import { corpusId, corpusNote, corpusWord } from "./corpus.ts";
import { atMost, delay, figure, interleaved, median, print, table, timed } from "./measure.ts";
import { buildIndex } from "./notebook.ts";

const ROUNDS = 3;
/** How often each of our programs answers all the queries in one round. Trilium does so once. */
const PASSES = 5;
const SWEEP_MS = 5_000;

const QUERIES = [
  ["A rare word", { search: corpusWord(5_000) }],
  ["A common word", { search: "budget" }],
  ["A word of nearly every note", { search: "the" }],
  ["Two words", { search: "budget review" }],
  ["A quoted sentence", { search: `"${corpusNote(1_234).sentence}"` }],
  ["Three words, one of them in no note", { search: "budget review xyzzy" }],
  ["A question", { search: "When will we review the budget for the garden project?" }],
  ["A common word, by title", { search: "budget", orderBy: "title" }],
  ["A common word, in a large subtree", { search: "budget", ancestorNoteId: corpusId(3) }],
  ["A common word, in a small subtree", { search: "budget", ancestorNoteId: corpusId(20) }],
];

/** Calls that list or read many notes. */
const HEAVY = [
  ["search_notes", { search: "*" }],
  ["search_notes", { search: "garden #status = open" }],
  ["search_notes", { search: "note.content %= '.*budget.*'" }],
  ["list_tasks", {}],
];

/** Runs `task`, and gives the longest that a small request had to wait for Trilium meanwhile. */
async function longestHold(notebook, task) {
  let [longest, isDone] = [0, false];
  const knocking = async () => {
    for (; !isDone; await delay(20)) longest = Math.max(longest, await timed(() => notebook.etapi("GET", "app-info")));
  };
  await Promise.all([knocking(), task().finally(() => isDone = true)]);
  return longest;
}

const indexMb = (folder) =>
  [...Deno.readDirSync(folder)].filter(({ name }) => name.startsWith("index-"))
    .reduce((sum, { name }) => sum + Deno.statSync(join(folder, name)).size, 0) / 2 ** 20;

const ask = (server, query) =>
  timed(async () => {
    const found = JSON.parse(await server.call("search_notes", { ...query, debug: true }));
    assert.ok(found.debug.answeredBy === "index" && found.results.some((hit) => hit.passage));
    assert.doesNotMatch(found.notice ?? "", /still being built/);
  });

const askTrilium = (notebook, query) => timed(() => notebook.etapi("GET", `notes?${new URLSearchParams(query)}`));

export async function search({ notebook, large, clippings, source, bundle }) {
  using stack = new DisposableStack();
  const notebooks = [["2,000 notes", notebook, 220], ["20,000 notes", large, 220], ["3,000 of 60 KB", clippings, 300]]
    .filter(([, each]) => each)
    .map(([name, each, limitMb]) => ({ ...each, name, limitMb, env: { MCP_STATE_DIR: stack.use(tempDir()).path } }));

  const built = table(
    "Building the index, from source",
    ...["Notebook", "All text, s", "With attachments, s", "Index, MB", "Longest hold of Trilium, ms (500)"],
    ...["`garden`, ms", "Peak MB (220, or 300 at 60 KB)"],
  );
  for (const each of notebooks) {
    await using server = await each.start(source, each.env);
    let seconds;
    const held = await longestHold(each, async () => seconds = await buildIndex(server));
    const [ms] = await interleaved(5, [() => ask(server, { search: "garden" })]);
    const size = indexMb(each.env.MCP_STATE_DIR);
    built(each.name, seconds.text, seconds.files, size, atMost(500, held), ms, atMost(each.limitMb, server.peakMb()));
  }

  print("\nThe peak includes the worker that reads a PDF, where the notebook has one, as Trilium's demo notes do.");
  if (!large) print("\nTRILIUM_LARGE_URL is not set, and the targets below are meant for its 20,000 notes.");
  await besideTrilium(notebooks[large ? 1 : 0], [source, bundle]);

  const heavy = table("Calls on all notes", "Notebook", "Call", "ms", "Longest hold of Trilium, ms (500)", "Peak MB");
  for (const each of notebooks.slice(1)) {
    for (const [tool, args] of HEAVY) {
      await using server = await each.start(source, each.env);
      let ms;
      const held = await longestHold(each, async () => ms = await timed(() => server.call(tool, args)));
      heavy(each.name, `\`${args.search ?? tool}\``, ms, atMost(500, held), atMost(each.limitMb, server.peakMb()));
    }
  }
}

async function besideTrilium(notebook, programs) {
  const row = table(
    `Searching ${figure(notebook.size)} notes, ms`,
    ...["Query", "Source", "Bundle", "Trilium", "Source over Trilium (0.2 for the first, then 0.033)"],
  );
  const compare = (name, limit, [first, second, own]) => row(name, first, second, own, atMost(limit, first / own));
  const firstSearch = (program) => async () => {
    await using server = await notebook.start(program, notebook.env);
    return await ask(server, { search: "budget" });
  };
  const firstTasks = [...programs.map(firstSearch), () => askTrilium(notebook, { search: "budget" })];
  compare("A new process's first search", 0.2, await interleaved(5, firstTasks));

  await using stack = new AsyncDisposableStack();
  const servers = [];
  for (const program of programs) servers.push(stack.use(await notebook.start(program, notebook.env)));
  const samples = QUERIES.map(() => [[], [], []]);
  for (let round = 0; round < ROUNDS; round++) {
    // No query follows itself, so nothing that is left from the last search helps.
    for (const [column, server] of Array(PASSES).fill([...servers.entries()]).flat()) {
      for (const [at, [, query]] of QUERIES.entries()) samples[at][column].push(await ask(server, query));
    }
    // Our searches start a sweep once a minute, whose requests must not count against Trilium's own.
    await delay(SWEEP_MS);
    for (const [at, [, query]] of QUERIES.entries()) samples[at][2].push(await askTrilium(notebook, query));
  }
  for (const [at, [name]] of QUERIES.entries()) compare(name, 1 / 30, samples[at].map(median));
  row("Peak MB (220)", ...servers.map((server) => atMost(220, server.peakMb())), "", "");
}
