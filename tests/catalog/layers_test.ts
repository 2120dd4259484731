import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const SRC = new URL("../../src/", import.meta.url);

/** Each source file with what it imports for its values, as paths below src or package names. */
const IMPORTS = new Map(
  readdirSync(SRC, { recursive: true }).filter((file) => file.endsWith(".ts")).map((found) => {
    const file = found.replaceAll("\\", "/");
    const matches = readFileSync(new URL(file, SRC), "utf8").matchAll(
      /^(?:import|export) (?!type )[^;=(]*?from "(.+?)";/gm,
    );
    return [file, [...matches].map(([, name]) => name.startsWith(".") ? posix.join(posix.dirname(file), name) : name)];
  }),
);

const importers = (from, target) =>
  [...IMPORTS].filter(([file, names]) => from.test(file) && names.some((name) => target.test(name))).map(([file]) =>
    file
  );

Deno.test("tools cannot reach a back end except through the confined client", () => {
  assert.ok(importers(/^policy\//, /^trilium\/etapi/).length > 0);
  assert.deepEqual(
    importers(/^tools\//, /^trilium\/(etapi|transport)|^silverbullet\/|^core\/http|^policy\/trilium\//),
    [],
  );
});

Deno.test("only the server layer knows the MCP SDK", () => {
  assert.deepEqual(importers(/^(?!server\/)/, /^@modelcontextprotocol/), []);
});

Deno.test("listing the tools loads no back end, converter, extractor or database", () => {
  const loaded = new Set(["tools/app.ts"]);
  for (const file of loaded) for (const name of IMPORTS.get(file) ?? []) loaded.add(name);
  assert.ok(loaded.has("tools/notes/edit_note.ts"));
  assert.deepEqual(
    [...loaded].filter((name) =>
      /^(parse5|markdown-it|linkedom|entities|@mozilla|node:(sqlite|crypto)|policy\/)/.test(name)
    ),
    [],
  );
});
