import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { startSilverBullet } from "../support/silverbullet/mod.ts";

const RECORDING = new URL("../../../shared/silverbullet/exchanges.jsonl", import.meta.url);

const SERVERS = {
  "": {},
  "read-only server": { readOnly: true },
  "server under /notes": { urlPrefix: "/notes" },
  "SB_AUTH_TOKEN without SB_USER": { open: true },
};

/** The files that were written during the recording, without their times. */
const written = (list) =>
  JSON.parse(list)
    .filter(({ name, perm }) => perm === "rw" && name !== "index.md")
    .map(({ name, size, contentType, ...rest }) => ({ name, size, contentType, keys: Object.keys(rest).sort() }))
    .sort((a, b) => a.name.localeCompare(b.name));

Deno.test("the 2.9 stand-in answers as the recorded server did", { ignore: !existsSync(RECORDING) }, async () => {
  await using sb = startSilverBullet({ version: "2.9", token: "<token>" });
  await sb.put("index.md", "Hello");
  const exchanges = Deno.readTextFileSync(RECORDING).trim().split("\n").map((line) => JSON.parse(line));
  assert.ok(exchanges.length > 0);
  for (const { name, request: { method, path, headers, body }, response: recorded } of exchanges) {
    Object.assign(
      sb.server,
      { readOnly: false, urlPrefix: "", open: false },
      SERVERS[/^\[(.*?)\]/.exec(name)?.[1] ?? ""],
    );
    const response = await fetch(sb.url + path, { method, headers, body, redirect: "manual" });
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(await response.bytes());

    assert.equal(response.status, recorded.status, name);
    // The stand-in's built-in pages have texts of their own.
    const sized = path.includes("Library/") ? [] : ["x-content-length"];
    for (const header of ["content-type", "location", "etag", "x-permission", "x-server-version", ...sized]) {
      assert.equal(response.headers.get(header) ?? undefined, recorded.headers[header], `${name}: ${header}`);
    }
    assert.equal(response.headers.has("x-last-modified"), "x-last-modified" in recorded.headers, name);
    if (path === "/.fs" && response.ok) assert.deepEqual(written(text), written(recorded.body), name);
    else assert.equal(text, recorded.body ?? "", name);
  }
});
