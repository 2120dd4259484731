// Holds the layout that docs/architecture.md describes.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const SRC = new URL("../../src/", import.meta.url);

/** From the top down. Folders on one line may import each other, unless they are the two back ends. */
const LAYERS = [
  ["main.ts", "server_main.ts", "job_main.ts"],
  ["launcher", "cli", "config"],
  ["mcp"],
  ["web"],
  ["tools"],
  ["trilium", "silverbullet"],
  ["journal"],
  ["search"],
  ["clipper", "documents"],
  ["richtext"],
  ["sandbox", "state"],
  ["lib"],
];

const FILES = readdirSync(SRC, { recursive: true }).filter((file) => file.endsWith(".ts")).map((found) => {
  const path = found.replaceAll("\\", "/");
  const text = readFileSync(new URL(path, SRC), "utf8");
  const targets = (pattern) =>
    [...text.matchAll(pattern)].map(([, name]) => name.startsWith(".") ? posix.join(posix.dirname(path), name) : name);
  return {
    path,
    text,
    values: targets(/^(?:import|export) (?!type )[^;=(]*?from "(.+?)";/gm),
    types: targets(/^(?:import|export) type [^;=(]*?from "(.+?)";/gm),
    lazy: targets(/(?<!typeof )\bimport\("(.+?)"\)/g),
  };
});

const folderOf = (path) => path.split("/")[0];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));
const pathsWhere = (test) => FILES.filter(test).map(({ path }) => path);
const importers = (from, target) =>
  pathsWhere(({ path, values, lazy }) => from.test(path) && [...values, ...lazy].some((name) => target.test(name)));

function reachedFrom(entries, importsOf) {
  const reached = new Set(entries);
  for (const path of reached) {
    for (const name of FILES.filter((file) => file.path === path).flatMap(importsOf)) reached.add(name);
  }
  return [...reached];
}

/** Everything that importing these files loads at once. */
const loadedBy = (...entries) => reachedFrom(entries, ({ values }) => values);

Deno.test("imports point down the layers, and the back ends never import each other", () => {
  assert.deepEqual(pathsWhere(({ path }) => layerOf(path) < 0), []);
  const upward = FILES.flatMap(({ path, values, types, lazy }) =>
    [...values, ...types, ...lazy].filter((name) => name.endsWith(".ts") && layerOf(name) < layerOf(path))
      .map((name) => `${path} imports ${name}`)
  );
  assert.deepEqual(upward, []);
  assert.deepEqual([...importers(/^trilium\//, /^silverbullet\//), ...importers(/^silverbullet\//, /^trilium\//)], []);
});

Deno.test("a tool reaches a back end only through the operations that it is handed", () => {
  const pure = /^trilium\/api\/(attributes|content|definitions)\.ts$/;
  const reaching = pathsWhere(({ path, values, lazy }) =>
    path.startsWith("tools/") &&
    [...values, ...lazy].some((name) => /^(trilium|silverbullet)\/|^lib\/http/.test(name) && !pure.test(name))
  );
  assert.deepEqual(reaching, ["tools/backends.ts"]);
});

Deno.test("api/ knows no access rule, and only changes/apply.ts can write to Trilium", () => {
  assert.deepEqual(importers(/^\w+\/api\//, /\/(access|operations)\/|^journal\//), []);
  assert.deepEqual(importers(/./, /^trilium\/api\/writer/), ["trilium/changes/apply.ts"]);
});

Deno.test("a back end reads rights and roots from the grant, never from the settings", () => {
  const fromSettings = /\bsettings\b[\w.!?]*\.(rights|root|writeRoot|prefix|allowScripts|allowSharing)\b/;
  assert.deepEqual(pathsWhere(({ path, text }) => layerOf(path) >= layerOf("tools") && fromSettings.test(text)), []);
});

Deno.test("only src/mcp knows the MCP SDK, and only src/sandbox starts workers", () => {
  assert.deepEqual(importers(/^(?!mcp\/)/, /^@modelcontextprotocol/), []);
  assert.deepEqual(pathsWhere(({ text }) => text.includes("new Worker(")), ["sandbox/worker.ts"]);
});

Deno.test("code is loaded lazily only at a role, a back end or a heavy library", () => {
  assert.deepEqual(pathsWhere(({ lazy }) => lazy.length > 0).sort(), [
    "clipper/jobs.ts",
    "documents/jobs.ts",
    "launcher/launch.ts",
    "lib/decode.ts",
    "lib/mime.ts",
    "mcp/http.ts",
    "mcp/worker.ts",
    "richtext/lazy.ts",
    "search/languages.ts",
    "server_main.ts",
    "state/folder.ts",
    "tools/app.ts",
    "tools/backends.ts",
    "trilium/formats/spreadsheet/lazy.ts",
    "trilium/operations/import/lazy.ts",
    "web/oauth/library.ts",
  ]);
});

Deno.test("the launcher loads no third-party code", () => {
  // Not even lazily: Deno would read all of it at every start.
  const loaded = reachedFrom(["main.ts"], ({ values, lazy }) => [...values, ...lazy]);
  assert.ok(loaded.includes("cli/commands.ts"));
  assert.deepEqual(loaded.filter((name) => !name.endsWith(".ts") && !name.startsWith("node:")), []);
});

Deno.test("listing the tools loads no back end, converter, extractor or database", () => {
  const loaded = loadedBy("mcp/worker.ts", "mcp/stdio.ts");
  assert.ok(loaded.includes("tools/notes/read_note.ts"));
  const heavy = /^(parse5|markdown-it|linkedom|entities|@mozilla|node:sqlite|\w+\/(access|operations)\/)/;
  assert.deepEqual(loaded.filter((name) => heavy.test(name)), []);
  assert.deepEqual(loadedBy("trilium/mod.ts").filter((name) => /^(parse5|markdown-it)/.test(name)), []);
});

Deno.test("HTTP with a bearer token alone loads neither the pages nor OAuth, and the pages alone do not load OAuth", () => {
  assert.deepEqual(loadedBy("mcp/http.ts").filter((name) => /^(web\/|hono|@cloudflare)/.test(name)), []);
  assert.deepEqual(loadedBy("web/mod.ts").filter((name) => name.startsWith("@cloudflare")), []);
});
