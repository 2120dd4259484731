// Time and memory on two notebooks, for each tool whose work could depend on how many notes there are.
import { tempDir } from "../tests/support/process.ts";
import { CORPUS_ROOT, corpusId, corpusNote } from "./corpus.ts";
import { atMost, figure, interleaved, print, table, timed } from "./measure.ts";
import { buildIndex } from "./notebook.ts";

const PHRASE = corpusNote(1_234).sentence;
const calling = (tool, args) => (server) => server.call(tool, args);

/** Makes a change and takes it back, so that every round finds the same notebook. */
const undone = (tool, argsFor) => async (server, scratch) => {
  const [, operationId] = /operationId"?: ?"?([\w-]+)/.exec(await server.call(tool, argsFor(scratch)));
  await server.call("undo", { operationId });
};

/** These use the index, unless it is switched off. */
const SEARCHING = [
  ["`search_notes`, words", calling("search_notes", { search: "budget review" })],
  ["`list_tasks`", calling("list_tasks", {})],
  ["`replace_in_notes`, preview", calling("replace_in_notes", { find: PHRASE, replace: "" })],
  [
    "`set_attributes` on a search, `undo`",
    undone("set_attributes", () => ({ search: `"${PHRASE}"`, attributes: [{ name: "seen" }] })),
  ],
];

const OTHERS = [
  ["`search_notes`, a label", calling("search_notes", { search: "#status = open" })],
  ["`search_notes`, `*` by date", calling("search_notes", { search: "*", orderBy: "dateModified" })],
  ["`replace_in_notes`, regex", calling("replace_in_notes", { find: "xyz+y", replace: "", useRegex: true }), 1],
  ["`get_note`", calling("get_note", { noteId: corpusId(1_234) })],
  ["`read_note`", calling("read_note", { noteId: corpusId(1_234) })],
  ["`get_tree`", calling("get_tree", {})],
  ["`get_tree`, every level", calling("get_tree", { depth: 100 })],
  ["`get_note_history`", calling("get_note_history", {})],
  ["`export_note`, every note", calling("export_note", { noteId: CORPUS_ROOT, exportFormat: "html" }), 1],
  ["`get_inbox_note`", calling("get_inbox_note", { date: "2024-03-05" })],
  ["`append_to_journal`, `undo`", undone("append_to_journal", () => ({ content: "Tea", date: "2024-03-05" }))],
  ["`create_note`, `undo`", undone("create_note", ({ top }) => ({ parentNoteId: top, title: "Tea", content: "Tea" }))],
  ["`edit_note`, `undo`", undone("edit_note", ({ noteId }) => ({ noteId, edits: [{ find: "Tea", replace: "Milk" }] }))],
  ["`move_notes`, `undo`", undone("move_notes", ({ noteId }) => ({ noteIds: [noteId], parentNoteId: "root" }))],
  ["`delete_note`, `undo`", undone("delete_note", ({ noteId }) => ({ noteId }))],
];

export async function growth({ notebook, large, source }) {
  if (!large) return print("\nGrowth is left out: TRILIUM_LARGE_URL is not set.");
  const notebooks = [notebook, large];
  const sizes = notebooks.map(({ size }) => figure(size));
  const row = table(
    `From ${sizes.join(" to ")} notes`,
    "Call",
    ...sizes.map((size) => `ms at ${size}`),
    "Factor (10)",
    ...sizes.map((size) => `Peak MB at ${size}`),
  );
  using files = tempDir();
  await using stack = new AsyncDisposableStack();
  const scratches = [];
  for (const each of notebooks) {
    const { noteId: top } = stack.use(await each.scratch());
    scratches.push({ top, noteId: (await each.scratch("<p>Tea</p>", top)).noteId });
  }
  const startBoth = async (stack, env) => {
    const servers = [];
    for (const each of notebooks) servers.push(stack.use(await each.start(source, { FILES_DIR: files.path, ...env })));
    return servers;
  };
  const compare = async (servers, name, task, rounds = 5) => {
    const ms = await interleaved(rounds, servers.map((server, at) => () => timed(() => task(server, scratches[at]))));
    row(name, ...ms, atMost(10, ms[1] / ms[0]), ...servers.map((server) => server.peakMb()));
  };

  const hasHistory = notebooks.every(({ version }) => Number(version.split(".")[1]) >= 102);
  for (const [name, task, rounds] of [...OTHERS, ...SEARCHING.map((each) => [...each, 3])]) {
    if (!hasHistory && /history|delete_note/.test(name)) continue;
    // New processes, so that the peak is this call's.
    await using fresh = new AsyncDisposableStack();
    await compare(await startBoth(fresh, { SEARCH_INDEX: "off" }), name, task, rounds);
  }
  const indexed = await startBoth(stack);
  for (const server of indexed) await buildIndex(server);
  for (const [name, task] of SEARCHING) await compare(indexed, `With the index: ${name}`, task, 5);
}
