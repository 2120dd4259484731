// Replays a recording of a real Trilium 0.101.1 against the stand-in and compares every answer.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { addLabel, createAttribute, createNote } from "../support/trilium/creation.ts";
import { startStandIn } from "../support/trilium/server.ts";
import { readZip } from "../support/trilium/zip.ts";

const RECORDING = new URL("../../../shared/trilium/exchanges.jsonl", import.meta.url);

/** Exchanges about routes that the product never calls and the stand-in therefore lacks. */
const NOT_MODELLED = /^(clipper: |clipped note|clip was|clip attachments|import zip|metrics)/;
/** Fields that describe the recorded installation or the parser's insides. */
const IGNORED = /^(nodeVersion|buildDate|buildRevision|utcDateTime|debugInfo)$/;
const RANDOM_ID = /(?<![A-Za-z0-9])[A-Za-z0-9]{12}(?![A-Za-z0-9])/g;

/** The recorded server had the demo notes, of which the journal and its day template show in answers. */
function addDemoNotes(store) {
  const journal = createNote(store, { parentNoteId: "root", title: "Journal", type: "book" }).noteId;
  const demo = createNote(store, { parentNoteId: "root", title: "Demo" }).noteId;
  createNote(store, { parentNoteId: "root", title: "Miscellaneous" });
  // Until its root's children first change, a new Trilium lists the hidden tree first whatever its position.
  const { children } = store.note("root");
  children.unshift(children.pop());
  const template = createNote(store, { parentNoteId: demo, title: "Day", content: "<h2>Tasks</h2>" }).noteId;
  addLabel(store, template, "iconClass", "bx bx-notepad");
  addLabel(store, template, "excludeFromNoteMap");
  addLabel(store, journal, "calendarRoot");
  addLabel(store, journal, "iconClass", "bx bx-calendar");
  addLabel(store, journal, "viewType", "calendar");
  addLabel(store, journal, "calendar:view", "dayGridMonth");
  createAttribute(store, { noteId: journal, type: "relation", name: "dateTemplate", value: template });
}

/** Pairs each random id of the recording with the one that the stand-in made in its place. */
class Ids {
  #pairs = new Map();

  translate(text) {
    return text.replace(RANDOM_ID, (id) => this.#pairs.get(id) ?? id);
  }

  learn(recorded, actual) {
    const ours = actual.match(RANDOM_ID) ?? [];
    for (const [index, id] of (recorded.match(RANDOM_ID) ?? []).entries()) {
      if (!this.#pairs.has(id) && ours[index]) this.#pairs.set(id, ours[index]);
    }
  }
}

/** The recorded value as the stand-in should give it: its ids, and its own values where none can be predicted. */
function expected(recorded, actual, ids, key = "", owner = {}) {
  if (typeof recorded === "string" && typeof actual === "string") {
    const shape = (text) => text.replace(/\d/g, "0");
    if (/^(utcD|d)ate/.test(key) && !recorded.startsWith("2020") && shape(recorded) === shape(actual)) return actual;
    // These hashes cover random ids, ciphertext or the demo's own template text.
    const isUnpredictable = owner.isProtected || owner.ownerId === "fxSecret" || owner.noteId === "fxAlpha" ||
      owner.attributes?.some(({ name }) => name === "template");
    if (key === "blobId" && isUnpredictable) return actual;
    if (key === "title" && /^[\w+/]{43,}=*$/.test(recorded) && recorded.length === actual.length) return actual;
    if (/Ids?$|^value$|^body$/.test(key)) ids.learn(recorded, actual);
    return ids.translate(recorded);
  }
  if (Array.isArray(recorded)) return recorded.map((item, index) => expected(item, actual?.[index], ids, key));
  if (recorded === null || typeof recorded !== "object") return recorded;
  return Object.fromEntries(
    Object.entries(recorded).map(([name, value]) => [name, expected(value, actual?.[name], ids, name, recorded)]),
  );
}

function decode(contentType, bytes) {
  if (contentType === "application/zip") {
    return Object.fromEntries([...readZip(bytes)].map(([path, file]) => [path, decode(path, file)]));
  }
  if (contentType?.includes("json")) return JSON.parse(bytes.toString(), (k, v) => IGNORED.test(k) ? undefined : v);
  return bytes.toString("latin1");
}

const bodyOf = ({ body = "", bodyBase64 }) => bodyBase64 ? Buffer.from(bodyBase64, "base64") : Buffer.from(body);

Deno.test({ name: "the stand-in answers as the recorded Trilium did", ignore: !existsSync(RECORDING) }, async () => {
  const exchanges = readFileSync(RECORDING, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  const standIn = startStandIn({ version: "0.101.1" });
  const { store } = standIn;
  addDemoNotes(store);
  const ids = new Ids();
  const differences = [];
  let compared = 0;
  try {
    for (const { name, request, response } of exchanges.filter(({ name }) => !NOT_MODELLED.test(name))) {
      if (name.startsWith("protected,") && !store.note("fxSecret").isProtected) store.protect("fxSecret");
      store.unlocked = name.includes("UI session open");
      const headers = new Headers(name.includes("no Authorization") ? {} : { authorization: standIn.token });
      if (request.contentType) headers.set("content-type", request.contentType);
      const body = request.contentType && bodyOf({ ...request, body: ids.translate(request.body ?? "") });
      const answer = await fetch(standIn.url + ids.translate(request.path), { method: request.method, headers, body });
      const contentType = answer.headers.get("content-type");
      const actual = {
        status: answer.status,
        contentType,
        body: decode(contentType, Buffer.from(await answer.bytes())),
      };
      const recorded = {
        status: response.status,
        contentType: response.contentType,
        body: decode(response.contentType, bodyOf(response)),
      };
      try {
        assert.deepEqual(actual, expected(recorded, actual, ids));
      } catch (error) {
        differences.push(`${name}: ${error.message}`);
      }
      compared++;
    }
  } finally {
    await standIn.close();
  }
  assert.ok(differences.length === 0, differences.join("\n\n"));
  assert.equal(compared, 183);
  assert.deepEqual(standIn.crashes, []);
});
