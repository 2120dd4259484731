import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { parseEnvFile } from "../../../src/config/env_file.ts";
import { tempDir } from "../../support/process.ts";
import { seeded } from "../../support/random.ts";
import { read, refused, TOKEN, TRILIUM } from "./read.ts";

async function readFile(content, env = TRILIUM) {
  using folder = tempDir();
  await Deno.writeFile(join(folder.path, "my.env"), Buffer.from(content));
  return await read(env, "--env-file", join(folder.path, "my.env"));
}

Deno.test("a file from Notepad works, below the environment", async () => {
  const text = `\ufeffTRILIUM_URL=http://file\r\n\r\n# Mine\r\nTRILIUM_TOKEN=${TOKEN}\r\nOTHER=a#b\r\nTOOLS=compact`;
  const { trilium, tools } = await readFile(text, { TRILIUM_URL: "http://environment" });
  assert.deepEqual([trilium.url, trilium.token, tools], ["http://environment", TOKEN, "compact"]);
});

Deno.test("a line that would be dropped or cut is named", async () => {
  const lines = [
    "TRILIUM_ROOT abcd",
    "TRILIUM_ROOT: abcd",
    "set TRILIUM_ROOT=abcd",
    "=abcd",
    TOKEN,
    'TRILIUM_ROOT="abcd',
    'TRILIUM_ROOT="ab"cd',
    "TRILIUM_ROOT=#root/abcd",
    "TRILIUM_TOKEN=s3cret#more",
    "TZ=Asia/Tokyo",
    "TRILIUM_ROOT=Two words",
  ];
  for (const line of lines) await refused(readFile(`TZ=UTC\n${line}\nTOOLS="all"\n`), /line 2 of .*my\.env/);
  await refused(readFile(Buffer.from("\ufeffTZ=UTC\r\n", "utf16le")), /line 1 .* UTF-8/);
  await refused(read(TRILIUM, "--env-file", "/no/such.env"), /--env-file: it does not exist/);
});

Deno.test("a value survives every way of writing its line", () => {
  const random = seeded(8);
  for (let round = 0; round < 500; round++) {
    const mark = random.pick(["", '"', "'"]);
    const pieces = ["a", "Z9", "+", "/", "=", "$x", "\\n", "C:\\", "é", ...(mark ? ["#", " # "] : [])];
    const value = `v${random.many(0, 8, () => random.pick(pieces)).join("")}v`;
    const space = () => random.pick(["", " ", "\t"]);
    const name = random.pick(["", "export "]) + random.pick(["FILES_DIR", "files_dir"]);
    const line = [space(), name, space(), "=", space(), mark, value, mark, random.pick(["", " ", " # it's"])].join("");
    const layer = parseEnvFile(["# first", line, "TZ=UTC"].join(random.pick(["\n", "\r\n", "\r"])), ".env");
    assert.deepEqual([layer.get("FILES_DIR").text, layer.get("TZ").text], [value, "UTC"], line);
  }
});
