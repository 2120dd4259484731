import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { WebContext } from "../session.ts";

export type Html = ReturnType<typeof html>;
export type Page = Response | Promise<Response>;

const ICON = "data:image/svg+xml," +
  encodeURIComponent(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path fill="#2f8a57" d="M2 14C1 6 6 2 14 2c0 8-4 13-12 12"/></svg>',
  );
const TABS = { Changes: "/", Clients: "/clients" };

interface PageOptions {
  title: string;
  /** Without one the page is a single card, with no navigation. */
  tab?: keyof typeof TABS;
  status?: ContentfulStatusCode;
}

export function page(c: WebContext, { title, tab, status = 200 }: PageOptions, content: Html): Page {
  const links = Object.entries(TABS).map(([name, path]) =>
    html`<a href="${path}" aria-current="${name === tab ? "page" : "false"}">${name}</a>`
  );
  const navigation = html`
    <nav aria-label="Pages">${links}</nav>
    <form method="post" action="/logout">${csrfField(c)}<button class="quiet">Log out</button></form>
  `;
  // deno-fmt-ignore
  return c.html(html`<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta name="color-scheme" content="light dark">
        <title>${title} · trilium-mcp</title>
        <link rel="icon" href="${ICON}">
        <link rel="stylesheet" href="/style.css">
      </head>
      <body class="${tab ? "wide" : "narrow"}">
        <header><span class="brand"><img src="${ICON}" alt=""><span>trilium-mcp</span></span>${tab && navigation}</header>
        <main>${content}</main>
      </body>
    </html>`, status);
}

export function csrfField(c: WebContext): Html {
  return html`<input type="hidden" name="csrf" value="${c.var.csrf}">`;
}

export function problem(message: string | undefined): Html | "" {
  return message ? html`<p class="notice bad" role="alert">${message}</p>` : "";
}

/** It links to the clients too, since revoking must stay within reach while a back end is down. */
export function problemPage(c: WebContext, status: ContentfulStatusCode, message: string, more?: Html | ""): Page {
  const content = html`
    <section class="card">
      <h1>That did not work</h1>
      ${problem(message)} ${more}
      <p>Go to the <a href="/">changes</a> or the <a href="/clients">clients</a>.</p>
    </section>
  `;
  return page(c, { title: "That did not work", status }, content);
}

const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "always" });

/** "5 minutes ago" within a day, and the date and time in the server's zone after that. */
export function timeOf(epochMs: number, timeZone: string): Html {
  const date = new Date(epochMs);
  const exact = date.toLocaleString("en-GB", { timeZone, dateStyle: "medium", timeStyle: "short" });
  const minutes = Math.floor((Date.now() - epochMs) / 60_000);
  const ago = minutes < 60 ? RELATIVE.format(-minutes, "minute") : RELATIVE.format(-Math.floor(minutes / 60), "hour");
  const shown = minutes < 1 ? "just now" : minutes < 24 * 60 ? ago : exact;
  return html`<time datetime="${date.toISOString()}" title="${exact}">${shown}</time>`;
}
