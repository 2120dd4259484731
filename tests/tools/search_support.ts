import assert from "node:assert/strict";
import { createNote } from "../support/trilium/creation.ts";

export const titlesOf = ({ results }) => results.map((hit) => hit.title);

/** Whether a request to the stand-in is a search that makes Trilium read notes' content. */
export function scansContent({ path }) {
  const search = new URLSearchParams(path.split("?")[1]).get("search");
  return search !== null && (!search.startsWith("#") || /\.(content|rawcontent|text)\b/i.test(search));
}

export async function until(condition) {
  for (let tries = 0; !await condition(); tries++) {
    assert.ok(tries < 2400, "it never happened");
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** Searches through `server`, with `preset` arguments, and checks who answered. */
export function searcher(server, answeredBy, preset = {}) {
  return async (search, args = {}) => {
    const { json } = await server.ok("search_notes", { search, debug: true, ...preset, ...args });
    if (answeredBy) assert.equal(json.debug.answeredBy, answeredBy, search);
    return json;
  };
}

/** The same, once the server's index is built. */
export async function indexed(server, preset) {
  // Listing the attachments of thousands of notes takes long, and the tests that have so many need none.
  const isBusy = /still being built|files of \d{1,3} notes? /;
  // Each search costs the stand-in a listing, which would slow the build.
  const pause = () => new Promise((resolve) => setTimeout(resolve, 500));
  await until(async () => !isBusy.test((await searcher(server)("warming")).notice) || await pause());
  return searcher(server, "index", preset);
}

/** Declares a test twice: for a server without an index, and for one whose index is built. */
export function testBoth(name, open, body) {
  for (const searchIndex of [false, true]) {
    Deno.test(`${name} (${searchIndex ? "index" : "Trilium"})`, async () => {
      await using t = await open();
      await body(t, async (settings = { root: t.box }) => {
        const server = await t.serve({ searchIndex, ...settings });
        return { server, search: searchIndex ? await indexed(server) : searcher(server, "Trilium") };
      });
    });
  }
}

/** Fills a stand-in quickly. */
export function seed(t, count, fields) {
  return Array.from(
    { length: count },
    (_, n) => createNote(t.trilium.standIn.store, { parentNoteId: t.box, title: `Note ${n}`, ...fields(n) }),
  );
}

/** Moves this process's clock forward until the end of the scope. */
export function laterBy(ms) {
  const { now } = Date;
  Date.now = () => now() + ms;
  return { [Symbol.dispose]: () => Date.now = now };
}
