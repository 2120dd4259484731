// What the journal adds to an edit, and how listing it grows.
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Journal } from "../src/journal/journal.ts";
import { ALL_RIGHTS, connect } from "../tests/support/client.ts";
import { tempDir } from "../tests/support/process.ts";
import { atMost, interleaved, median, table, timed } from "./measure.ts";

const PARAGRAPH = "<p>The shed needs a new roof before the winter, and the gutter is loose.</p>";
const swap = (noteId, round) => ({ noteId, edits: [{ find: `Round ${round}.`, replace: `Round ${round + 1}.` }] });

/** Adds up the time spent in the journal's writing methods, which are synchronous, until the end of the scope. */
function journalClock() {
  const clock = Object.assign(new DisposableStack(), { ms: 0 });
  for (const name of ["begin", "add", "update", "markWrite", "end"]) {
    const method = Journal.prototype[name];
    clock.defer(() => Journal.prototype[name] = method);
    Journal.prototype[name] = function (...args) {
      const start = performance.now();
      const result = method.apply(this, args);
      clock.ms += performance.now() - start;
      return result;
    };
  }
  return clock;
}

async function shareOfEdits(notebook) {
  const row = table("The journal's part of an edit", "Note", "Edit, ms", "Journal, ms", "Added, % (15)");
  using state = tempDir();
  await using mcp = await connect({ trilium: notebook, rights: ALL_RIGHTS, stateDir: state.path });
  using clock = journalClock();
  for (const [name, paragraphs, rounds] of [["2 KB", 25, 200], ["100 KB", 1_300, 40], ["1 MB", 13_000, 9]]) {
    await using note = await notebook.scratch(`<p>Round 0.</p>${PARAGRAPH.repeat(paragraphs)}`);
    const [edits, journal] = [[], []];
    for (let round = 0; round < rounds; round++) {
      clock.ms = 0;
      edits.push(await timed(() => mcp.ok("edit_note", swap(note.noteId, round))));
      journal.push(clock.ms);
    }
    row(name, median(edits), median(journal), atMost(15, 100 * median(journal) / (median(edits) - median(journal))));
  }
}

/** Copies the journal's first operation until there are `count`. */
function multiply(folder, count) {
  using database = new DatabaseSync(join(folder, "journal.db"));
  const copies = `WITH RECURSIVE copy(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copy WHERE n < ${count})`;
  database.exec(`BEGIN;
    ${copies} INSERT INTO operations SELECT n, 'op' || n, backend, notebook, time, lastWriteTime, expires, client, tool,
      process, status, isIndivisible, undoes, deletes, undoDeletes FROM copy, operations WHERE seq = 1;
    ${copies} INSERT INTO changes SELECT n, n, subject, state, reverts, json FROM copy, changes WHERE seq = 1;
    ${copies} INSERT INTO subjects SELECT subject, n FROM copy, subjects WHERE change = 1;
    ${copies} INSERT INTO contents SELECT n, field, bytes FROM copy, contents WHERE change = 1;
    COMMIT`);
}

async function listing(notebook, source) {
  const row = table("`list_changes`, all about one note", "Call", "ms at 10,000", "ms at 100,000", "Factor (10)");
  await using stack = new AsyncDisposableStack();
  const { noteId } = stack.use(await notebook.scratch("<p>Round 0.</p>"));
  const servers = [];
  for (const [round, count] of [10_000, 100_000].entries()) {
    const { path } = stack.use(tempDir());
    servers.push(stack.use(await notebook.start(source, { MCP_STATE_DIR: path, SEARCH_INDEX: "off" })));
    await servers.at(-1).call("edit_note", swap(noteId, round));
    multiply(path, count);
  }
  const calls = {
    "The newest": {},
    "`noteId`": { noteId },
    "`since`": { since: "2020-01-01" },
    "`operationId`": { operationId: "op5000" },
  };
  for (const [name, args] of Object.entries(calls)) {
    const ms = await interleaved(21, servers.map((server) => () => timed(() => server.call("list_changes", args))));
    row(name, ...ms, atMost(10, ms[1] / ms[0]));
  }
}

export async function journal({ notebook, source }) {
  await shareOfEdits(notebook);
  await listing(notebook, source);
}
