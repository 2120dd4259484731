import pMap from "p-map";
// Start-up, reading and memory: both forms of ours, the peer and bare ETAPI, taking turns.
import assert from "node:assert/strict";
import { atLeast, atMost, delay, interleaved, table, timed } from "./measure.ts";
import { installPeer } from "./programs.ts";

const CONTENT = "<p>Leaves keep best in a <em>dark</em> tin, away from steam.</p>".repeat(32);
/** More than we keep the text of. */
const NOTES = 320;
const IN_FLIGHT = 16;
const BURST = 320;

export async function besidePeer({ notebook, source, bundle, folder }) {
  const programs = [source, bundle, await installPeer(folder)];
  const row = table("Beside the peer", "", ...programs.map(({ name }) => name), "Bare ETAPI", "Target");
  const ratios = (check, limit, target, [first, second, peer]) =>
    row("Over the peer's", check(limit, first / peer), check(limit, second / peer), "", "", target);
  const memory = (name, limit, [first, second, peer]) =>
    row(name, atMost(limit, first), atMost(limit, second), peer, "", `at most ${limit}`);

  await using top = await notebook.scratch();
  const noteIds = await pMap(
    Array(NOTES).fill(),
    async () => (await notebook.scratch(CONTENT, top.noteId)).noteId,
    { concurrency: 2 },
  );
  const read = async (server, noteId = noteIds[0]) =>
    assert.ok((await server.call("get_note", { noteId })).includes(CONTENT));

  const spawned = (use) =>
    programs.map((program) => async () => {
      await using server = await notebook.start(program);
      return await use(server);
    });
  // The first start fills Deno's caches.
  await interleaved(2, spawned(read));
  const ready = await interleaved(21, spawned((server) => server.readyMs));
  row("Spawn to `tools/list`, ms", ...ready, "", "");
  ratios(atMost, 0.6, "at most 0.6", ready);
  row(
    "The first `get_note` after that, ms",
    ...await interleaved(7, spawned((each) => timed(() => read(each)))),
    "",
    "",
  );

  await using stack = new AsyncDisposableStack();
  const servers = [];
  for (const program of programs) servers.push(stack.use(await notebook.start(program)));
  await delay(2_000);
  memory("Memory when idle, MB", 110, servers.map((server) => server.residentMb()));

  const bare = (noteId) => Promise.all(["", "/content"].map((end) => notebook.etapi("GET", `notes/${noteId}${end}`)));
  for (const [which, count] of [["a different note each time", NOTES], ["the same note", 1]]) {
    const readers = [...servers.map((server) => (noteId) => read(server, noteId)), bare].map((reader) => {
      let calls = 0;
      return () => reader(noteIds[calls++ % count]);
    });
    const latency = await interleaved(1_000, readers.map((reader) => () => timed(reader)));
    if (count === NOTES) memory("Memory after 1,000 reads, MB", 150, servers.map((server) => server.residentMb()));
    row(`\`get_note\` of 2 KB, ${which}, ms`, ...latency, "");
    ratios(atMost, 0.7, "at most 0.7", latency);

    const burst = (reader) => async () =>
      1_000 * BURST / await timed(() => pMap(Array(BURST).fill(), reader, { concurrency: IN_FLIGHT }));
    const rates = await interleaved(9, readers.map(burst));
    row(`With ${IN_FLIGHT} in flight, calls a second`, ...rates, "");
    ratios(atLeast, 1.5, "at least 1.5", rates);
  }
}
