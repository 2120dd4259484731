import assert from "node:assert/strict";
import { html, serveSite } from "../support/web.ts";
import { openClipping } from "../support/web_clipping.ts";
import { hasSavedPages, savedPages, wordF1 } from "../support/web_pages.ts";

Deno.test("all but one of the saved pages keep their article's words", { ignore: !hasSavedPages }, async () => {
  await using site = serveSite();
  await using clipping = await openClipping(site);
  const pages = savedPages(site.host);
  const poor = [];
  for (const { name, source, expected } of pages) {
    site.routes[`/${name}/page.html`] = html(source);
    const { content } = await clipping.clip(`/${name}/page.html`);
    const score = wordF1(content, expected);
    if (score < 0.95) poor.push(`${name}: ${score.toFixed(3)}`);
    assert.doesNotMatch(content, /<img src="(?!api\/attachments\/)/, name);
  }
  assert.ok(pages.length > 1 && poor.length <= 1, poor.join(", "));
});
