import assert from "node:assert/strict";
import { notebook, PNG } from "../support/notebook.ts";
import { picture, seen, withOrientation } from "../support/pictures.ts";
import { seeded } from "../support/random.ts";

const base64 = (bytes) => ({ content: bytes.toBase64(), encoding: "base64" });
const imageNote = (t, bytes, mime) => t.note("Photo", bytes, { type: "image", mime });
/** Red and green above, blue and white below. */
const quarters = (x, y) => [[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]][y >> 4][x >> 5];
const JPEG = picture(64, 32, quarters, "jpeg");

Deno.test("a picture that fits is sent as it is, under the type of its bytes", async () => {
  await using t = await notebook();
  const cases = [
    [JPEG, "image/jpg", "image/jpeg"],
    [PNG, "image/jpeg", "image/png"],
    [picture(64, 32, quarters, "webp"), "image/png", "image/webp"],
  ];
  for (const [bytes, mime, mimeType] of cases) {
    const noteId = await imageNote(t, bytes, mime);
    for (const tool of ["read_note", "get_note_content"]) {
      assert.deepEqual((await t.ok(tool, { noteId })).content[1], { type: "image", mimeType, data: bytes.toBase64() });
    }
  }
});

Deno.test("a large picture is scaled to fit 1 MB, with white for what was transparent", async () => {
  await using t = await notebook();
  const random = seeded(1);
  const noise = () => [random.int(0, 255), random.int(0, 255), random.int(0, 255)];
  const bytes = picture(2100, 700, (x) => x < 100 ? [0, 0, 0, 0] : x < 200 ? [255, 0, 0] : noise());
  const { content, fields } = await t.ok("read_note", { noteId: await imageNote(t, bytes, "image/png") });
  assert.ok(bytes.length > 4_000_000 && JSON.stringify(content).length < 1_000_000);
  const { at, width, height } = seen(content[1]);
  assert.deepEqual([at(0.02, 0.5), at(0.07, 0.5), Math.round(width / height)], ["rgb", "r", 3]);
  assert.equal(fields.picture, `2100x700, shown as a JPEG of ${width}x${height}`);
});

Deno.test("each EXIF orientation is shown upright", async () => {
  await using t = await notebook();
  const corners = { 2: "g r rgb", 3: "rgb b g", 4: "b rgb r", 5: "r b g", 6: "b r rgb", 7: "rgb g b", 8: "g rgb r" };
  for (const [orientation, expected] of Object.entries(corners)) {
    const noteId = await imageNote(t, withOrientation(JPEG, orientation), "image/jpeg");
    const { at, width } = seen((await t.ok("read_note", { noteId })).content[1]);
    const shown = [at(0.2, 0.2), at(0.8, 0.2), at(0.2, 0.8)].join(" ");
    assert.deepEqual([orientation, shown, width], [orientation, expected, orientation >= 5 ? 32 : 64]);
  }
});

Deno.test("what is no picture is never sent as one", async () => {
  await using t = await notebook();
  const huge = PNG.slice();
  huge.set(Uint8Array.fromHex("0000ea600000ea60"), 16);
  const png = picture(64, 32, quarters);
  const cases = [
    [new TextEncoder().encode("<html>Not found</html>"), /not a JPEG, PNG/],
    [png.slice(0, png.length >> 1), /damaged/],
    [JPEG.slice(0, -60), /damaged/],
    [picture(64, 32, quarters, "webp").slice(0, -20), /damaged/],
    [huge, /60000x60000 pixels/],
  ];
  for (const [bytes, cause] of cases) {
    const noteId = await imageNote(t, bytes, "image/png");
    const { body, content } = await t.ok("read_note", { noteId });
    assert.match(body, cause);
    assert.equal(content.length, 1);
    const [, block] = (await t.ok("get_note_content", { noteId })).content;
    assert.deepEqual([block.resource.mimeType, block.resource.blob], ["application/octet-stream", bytes.toBase64()]);
  }
});

Deno.test("a written picture takes the type of its bytes, and text is refused as one", async () => {
  await using t = await notebook();
  const ownerId = await t.note("T", "<p>x</p>");
  const asNote = { parentNoteId: t.box, title: "photo.jpg", noteType: "image" };
  const { noteId, mime } = (await t.ok("create_note", { ...asNote, ...base64(PNG) })).json.note;
  const attached = (await t.ok("create_attachment", { ownerId, title: "photo.jpg", ...base64(PNG) })).json;
  const { attachmentId } = attached;
  assert.deepEqual([mime, attached.mime], ["image/png", "image/png"]);

  await t.fails("create_note", { ...asNote, mime: "image/png", content: "A cat" }, /not a picture/);
  await t.fails("create_attachment", { ownerId, title: "cat.png", content: "A cat" }, /not a picture/);
  await t.fails("update_note_content", { noteId, content: "A cat" }, /not a picture/);
  await t.fails("update_attachment_content", { attachmentId, attachmentContent: "A cat" }, /not a picture/);

  const replaced = [
    await t.ok("update_note_content", { noteId, ...base64(JPEG) }),
    await t.ok("update_attachment_content", { attachmentId, attachmentContent: JPEG.toBase64(), encoding: "base64" }),
  ];
  assert.deepEqual([(await t.meta(noteId)).mime, (await t.attachments(ownerId))[0].mime], ["image/jpeg", "image/jpeg"]);
  for (const { json: { operationId } } of replaced) await t.ok("undo", { operationId });
  assert.deepEqual([(await t.meta(noteId)).mime, (await t.attachments(ownerId))[0].mime], ["image/png", "image/png"]);
  assert.deepEqual(await t.trilium.bytes(`notes/${noteId}/content`), PNG);
});
