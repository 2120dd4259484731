// The connected clients, each with what it may do at this moment.
import { Hono } from "hono";
import { html } from "hono/html";
import { UserError } from "../../lib/errors.ts";
import { accessOf } from "../consent.ts";
import type { Connection } from "../oauth/provider.ts";
import type { WebContext, WebEnv } from "../session.ts";
import { ACCESS_WORDS } from "./authorize.ts";
import { csrfField, type Html, page, timeOf } from "./layout.ts";
import type { Site } from "./site.ts";

export function clientsPage(site: Site): Hono<WebEnv> {
  const { provider, settings, app } = site;
  return new Hono<WebEnv>()
    .get("/", async (c) => {
      const cards = await Promise.all((await provider?.connections() ?? []).map((each) => card(c, site, each)));
      const howToConnect = provider
        ? html`To connect an assistant, give it the address <code>${provider.resource}</code>.`
        : "Set MCP_PUBLIC_URL to let each assistant log in with rights of its own.";
      const sharedToken = html`
        <li class="card">
          <h2>Whoever has the bearer token</h2>
          <p>${ACCESS_WORDS[accessOf(app.ownerGrant)].name}, as far as the server's settings allow.</p>
          <p class="hint">To shut them out, change or remove MCP_AUTH_TOKEN and restart the server.</p>
        </li>
      `;
      const content = html`
        <h1>Clients</h1>
        <p class="muted">${howToConnect}</p>
        ${c.req.query("revoked") && html`<p class="notice good" role="status">The client's access has ended.</p>`}
        <ul class="cards">${cards} ${settings.http!.token && sharedToken}</ul>
        ${provider && cards.length === 0 && html`<p class="empty">No client is logged in.</p>`}
      `;
      return await page(c, { title: "Clients", tab: "Clients" }, content);
    })
    .post("/:id/revoke", async (c) => {
      await provider?.revoke(c.req.param("id"));
      site.onRevoke(c.req.param("id"));
      return c.redirect("/clients?revoked=1", 303);
    });
}

async function card(c: WebContext, site: Site, connection: Connection): Promise<Html> {
  const { consent: { id, name, verifiedBy, redirectHost }, createdAt, lastUsedAt } = connection;
  const { timeZone } = site.settings;
  return html`
    <li class="card">
      <div class="row">
        <div>
          <h2><bdi>${name}</bdi></h2>
          <p class="hint">${verifiedBy ? `Published by ${verifiedBy}` : "Name not verified"} · ${redirectHost}</p>
        </div>
        <form method="post" action="/clients/${id}/revoke">
          ${csrfField(c)}<button class="danger" aria-label="Revoke ${name}">Revoke</button>
        </form>
      </div>
      <dl class="facts">
        <dt>May</dt>
        <dd>${await rightsOf(site, connection)}</dd>
        <dt>Last used</dt>
        <dd>${lastUsedAt ? timeOf(lastUsedAt, timeZone) : "never"}</dd>
        <dt>Connected</dt>
        <dd>${timeOf(createdAt, timeZone)}</dd>
      </dl>
    </li>
  `;
}

async function rightsOf({ app, grants }: Site, { consent }: Connection): Promise<Html> {
  try {
    const grant = await grants.of(consent);
    const [access, root] = [accessOf(grant), grant.trilium?.root ?? "root"];
    const subtree = root !== "root" && await (await app.trilium())?.subtreeAt(root);
    const where = subtree ? html`within <strong><bdi>${subtree.title}</bdi></strong>` : "all notes";
    const lowered = access !== consent.access && " (the server's settings allow less than you chose)";
    return html`${ACCESS_WORDS[access].name} ${where}${lowered}`;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return html`Nothing for now. ${error.message}`;
  }
}
