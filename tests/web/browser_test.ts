// The owner's whole way through the pages, in Chromium. TEST_SCREENSHOTS names a folder for pictures of each page.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { notebook } from "../support/notebook.ts";
import { logIn, PASSWORD, rpc, serveWeb } from "../support/oauth.ts";
import { tempDir } from "../support/process.ts";

const CHROMIUM = Deno.env.get("PATH").split(delimiter)
  .flatMap((folder) => ["chromium", "google-chrome"].map((name) => join(folder, name))).findLast(existsSync);
const ONLY_LOOPBACK = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
const PHONE = { width: 375, height: 720 };

/** Checks that the page fits a phone, and takes its pictures if they are wanted. */
async function look(page, name) {
  assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), `${name} is too wide`);
  const folder = Deno.env.get("TEST_SCREENSHOTS");
  if (!folder) return;
  for (const [device, size] of Object.entries({ desktop: { width: 900, height: 640 }, phone: PHONE })) {
    await page.setViewportSize(size);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${device}-${colorScheme}.png`), fullPage: true });
    }
  }
}

Deno.test(
  "in Chromium, the owner logs a client in, undoes its edit and revokes it",
  { ignore: !CHROMIUM },
  async () => {
    await using t = await notebook({ standIn: true });
    using state = tempDir();
    await using site = await serveWeb({ trilium: t.trilium, stateDir: state.path });
    const garden = await t.note("Garden");
    await t.note("Garden party");
    const html =
      "<h2>South bed</h2><p>Sow the runner beans in May, after the last frost.</p><p>Water twice a week.</p>";
    const noteId = await t.trilium.note(garden, "Planting plan", html);
    await using other = await logIn(site, { metadata: { client_name: "VS Code" }, consent: { access: "delete" } });
    await other.ok("append_to_note", { noteId: await t.note("Reading list"), content: "Borrow a book on pruning." });

    const { chromium } = await import("playwright-core");
    const args = [...ONLY_LOOPBACK, "--disable-gpu", "--disable-background-networking"];
    await using browser = await chromium.launch({ executablePath: CHROMIUM, args });
    const page = await browser.newPage({ viewport: PHONE });
    page.setDefaultTimeout(90_000);
    const errors = [];
    page.on("console", (message) => /Content Security Policy/i.test(message.text()) && errors.push(message.text()));
    await using client = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("Connected"));
    const redirectUrl = `http://127.0.0.1:${client.addr.port}/callback`;

    // By keyboard alone.
    async function approve(address) {
      await page.goto(address.href);
      await look(page, "login");
      await page.getByLabel("Owner password").pressSequentially(PASSWORD);
      await page.keyboard.press("Enter");
      await page.getByRole("heading", { name: "Let Claude use your notes?" }).waitFor();
      assert.ok(await page.getByLabel("Search and read").isChecked());
      await look(page, "consent");
      for (const key of ["Tab", "ArrowDown", "Tab", "g", "a", "r", "d", "Enter"]) await page.keyboard.press(key);
      await page.getByText("Choose the note that you mean.").waitFor();
      await look(page, "choice");
      await page.getByRole("radio", { name: /^Garden In/ }).press("Space");
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await page.waitForURL(`${redirectUrl}?*`);
      return new URL(page.url());
    }
    await using mcp = await logIn(site, { metadata: { client_name: "Claude" }, redirectUrl, approve });
    await mcp.ok("edit_note", { noteId, edits: [{ find: "May", replace: "early June" }] });

    await page.goto(site.origin);
    const change = page.getByRole("listitem").filter({ hasText: "Claude" }).filter({ hasText: "Planting plan" });
    assert.deepEqual(await change.locator("mark").allTextContents(), ["May", "early June"]);
    await look(page, "changes");
    await change.getByRole("button", { name: "Undo" }).press("Enter");
    await page.getByText("The change was undone.").waitFor();
    assert.equal(await t.content(noteId), html);
    await look(page, "undone");

    await page.getByRole("link", { name: "Clients" }).click();
    await page.getByText("Read and write within Garden").waitFor();
    await look(page, "clients");
    await page.getByRole("button", { name: "Revoke Claude" }).click();
    await page.getByText("access has ended").waitFor();
    assert.equal((await rpc(site, mcp.saved.tokens.access_token)).status, 401);
    await other.ok("get_tree");
    assert.deepEqual(errors, []);
  },
);
