// One article after another, from a site on loopback.
import assert from "node:assert/strict";
import { articlePage, file, html, png, PROSE, serveSite } from "../tests/support/web.ts";
import { atMost, median, table, timed } from "./measure.ts";

const CLIPS = 300;
const IMAGES = 10;
const EVERY = 50;

export async function clipper({ notebook, source, bundle }) {
  const routes = {};
  let article = "";
  for (let number = 0; number < IMAGES; number++) {
    // Noise does not compress, so each has 50 KB.
    const pixels = crypto.getRandomValues(new Uint8Array(251 * 200)).map((byte, at) => at % 251 && byte);
    routes[`/${number}.png`] = file(png(250, 200, pixels), "image/png");
    article += `<h2>Step ${number}</h2><p>${PROSE.repeat(10)}</p><p><img src="/${number}.png" alt="A pot"></p>`;
  }
  await using site = serveSite({ ...routes, "/tea": html(articlePage(article)) });

  const marks = Array.from({ length: CLIPS / EVERY }, (_, at) => `MB after ${(at + 1) * EVERY}`);
  const row = table(`Clipping an article with ${IMAGES} images`, "", "ms (1,000)", ...marks);
  for (const program of [source, bundle]) {
    await using parent = await notebook.scratch();
    const start = () => notebook.start(program, { CLIP_ALLOWED_HOSTS: site.host });
    const clip = async (server) => {
      const reply = await server.call("clip_url", { url: site.url("/tea"), parentNoteId: parent.noteId });
      assert.equal(JSON.parse(reply).images, IMAGES);
    };
    {
      // The first start fills Deno's caches, which takes memory of its own.
      await using first = await start();
      await clip(first);
    }
    await using server = await start();
    const [times, memory] = [[], []];
    while (times.length < CLIPS) {
      times.push(await timed(() => clip(server)));
      if (times.length % EVERY === 0) memory.push(server.residentMb());
    }
    row(program.name, atMost(1_000, median(times)), ...memory);
  }
}
