import assert from "node:assert/strict";
import { etagOf, onEveryServer } from "../support/silverbullet/mod.ts";

async function answer(request) {
  const response = await request;
  await response.bytes();
  return response;
}

onEveryServer("SilverBullet keeps bytes and names as they were sent", async (sb) => {
  const path = "Café 日本/50% off? a+b & c#1.md";
  await sb.put(path, "\ufeffa\r\nb");
  assert.equal(await sb.get(path), "\ufeffa\r\nb");
  assert.deepEqual(await sb.paths(), [path]);
  await sb.remove(path);
  assert.equal((await answer(sb.send("GET", path))).status, 404);
  assert.equal((await answer(sb.send("DELETE", path))).status, 404);
});

onEveryServer("SilverBullet's list and a file's headers agree on its time and size", async (sb) => {
  await sb.put("A.md", "héllo");
  const { headers } = await answer(sb.send("GET", "A.md"));
  const entry = (await (await sb.send("GET")).json()).find(({ name }) => name === `${sb.prefix}A.md`);
  assert.equal(headers.get("x-last-modified"), String(entry.lastModified));
  assert.equal(headers.get("x-content-length"), "6");
  assert.equal(entry.size, 6);
});

onEveryServer("SilverBullet honours conditional writes exactly when it sends an ETag", async (sb) => {
  await sb.put("A.md", "one");
  const etag = (await answer(sb.send("GET", "A.md"))).headers.get("etag");
  if (etag) assert.equal(etag.replace("W/", ""), `"${etagOf("one")}"`);
  for (const headers of [{ "If-Match": `"${etagOf("other")}"` }, { "If-None-Match": "*" }]) {
    assert.equal((await answer(sb.send("PUT", "A.md", { headers, body: "two" }))).status, etag ? 412 : 200);
  }
  assert.equal(await sb.get("A.md"), etag ? "one" : "two");
});
