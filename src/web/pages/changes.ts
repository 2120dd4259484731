// The journal: what each client has changed, with diffs, and a button that takes it back.
import { Hono } from "hono";
import { html } from "hono/html";
import type { ShownChange, ShownOperation } from "../../journal/history.ts";
import { UserError } from "../../lib/errors.ts";
import { counted } from "../../lib/text.ts";
import type { WebContext, WebEnv } from "../session.ts";
import { diffBlock } from "./diff.ts";
import { csrfField, type Html, page, problem, timeOf } from "./layout.ts";
import type { Site } from "./site.ts";

const OPERATIONS_PER_PAGE = 15;
/** The list shows the start of each operation, and the operation's own page the rest. */
const IN_LIST = { changes: 3, diffLines: 12 };
const MAX_DIFF_LINES = 2_000;
/** The diff of a large note takes seconds. After this long, the rest of the list goes without. */
const DIFFS_MS = 4_000;

export function changesPages({ app, settings, provider }: Site): Hono<WebEnv> {
  const history = app.history(app.ownerGrant);

  function card(c: WebContext, operation: ShownOperation, diffLines: number): Html {
    const { id, time, client, tool, status, undoes, canBeUndone, changes, moreChanges } = operation;
    const undo = html`
      <form method="post" action="/changes/${id}/undo">
        ${csrfField(c)}<button aria-label="Undo ${tool} on ${changes[0]?.subject.title ?? id}">Undo</button>
      </form>
    `;
    const link = (to: string, text: string): Html => html`<a href="/changes/${to}">${text}</a>`;
    return html`
      <li class="card">
        <div class="row">
          <div>
            <h2><bdi>${client || "Unnamed client"}</bdi> ${status && html`<span class="tag">${status}</span>`}</h2>
            <p class="hint">
              ${timeOf(time, settings.timeZone)} · ${tool} ${undoes && html`of ${link(undoes, undoes)}`} · ${link(
                id,
                id,
              )}
            </p>
          </div>
          ${canBeUndone && undo}
        </div>
        <ul class="what">${changes.map((change) => changeItem(change, diffLines))}</ul>
        ${moreChanges > 0 && html`<p>${link(id, `and ${counted(moreChanges, "more change")}`)}</p>`}
      </li>
    `;
  }

  async function operationPage(c: WebContext, id: string, error?: string): Promise<Response> {
    const content = html`
      <h1>One change</h1>
      ${problem(error)}
      <ul class="cards">${card(c, await history.show(id), MAX_DIFF_LINES)}</ul>
      <p><a href="/">All changes</a></p>
    `;
    return await page(c, { title: `Change ${id}`, tab: "Changes", status: error ? 409 : 200 }, content);
  }

  async function listPage(c: WebContext): Promise<Response> {
    const client = c.req.query("client") || undefined;
    const offset = Number(/^\d{1,9}$/.exec(c.req.query("offset") ?? "")?.[0] ?? 0);
    const operations: ShownOperation[] = [];
    const diffsUntil = performance.now() + DIFFS_MS;
    let nextOffset: number | undefined = offset;
    for (let count = 0; count < OPERATIONS_PER_PAGE && nextOffset !== undefined; count++) {
      const diffs = performance.now() < diffsUntil;
      const found = await history.list({ client, offset: nextOffset, limit: 1, changes: IN_LIST.changes, diffs });
      operations.push(...found.operations);
      nextOffset = found.nextOffset;
    }
    const connected = (await provider?.connections() ?? []).map(({ consent }) => consent.name);
    const clients = new Set([...connected, ...operations.flatMap((each) => each.client || [])]);
    const addressOf = (client = "", offset = 0): string => `/?${new URLSearchParams({ client, offset: `${offset}` })}`;
    const filter = [undefined, ...clients].map((name) =>
      html`<a href="${addressOf(name)}" aria-current="${name === client ? "page" : "false"}"><bdi>${
        name ?? "All"
      }</bdi></a>`
    );
    const { dir, journalDays } = settings.state;
    const content = html`
      <h1>Changes</h1>
      <p class="muted">
        What assistants have changed ${dir ? `in the last ${counted(journalDays, "day")}` : "since the server started"}.
      </p>
      ${c.req.query("undone") && html`<p class="notice good" role="status">The change was undone.</p>`}
      ${clients.size > 1 && html`<nav class="filter" aria-label="By client">${filter}</nav>`}
      <ul class="cards">${operations.map((operation) => card(c, operation, IN_LIST.diffLines))}</ul>
      ${operations.length === 0 && html`<p class="empty">Nothing has been changed.</p>`}
      <nav class="pager" aria-label="More changes">
        ${offset > 0 && html`<a href="${addressOf(client)}">Newest</a>`}
        ${nextOffset !== undefined && html`<a href="${addressOf(client, nextOffset)}">Older</a>`}
      </nav>
    `;
    return await page(c, { title: "Changes", tab: "Changes" }, content);
  }

  return new Hono<WebEnv>()
    .get("/", listPage)
    .get("/changes", listPage)
    .get("/changes/:id", (c) => operationPage(c, c.req.param("id")))
    .post("/changes/:id/undo", async (c) => {
      const id = c.req.param("id");
      try {
        const { stays } = await history.undo(id);
        if (stays.length === 0) return c.redirect("/?undone=1", 303);
        return await operationPage(c, id, `It was undone, apart from this: ${stays.join("; ")}`);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return await operationPage(c, id, error.message);
      }
    });
}

function changeItem({ subject, description, diff }: ShownChange, diffLines: number): Html {
  return html`
    <li>
      <strong><bdi>${subject.title ?? subject.id}</bdi></strong> <span class="muted">· ${description}</span>
      ${diff && diffBlock(diff, diffLines)}
    </li>
  `;
}
