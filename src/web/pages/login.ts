import { html } from "hono/html";
import { counted } from "../../lib/text.ts";
import { fieldOf, type Sessions, type WebContext } from "../session.ts";
import { type Page, page, problem } from "./layout.ts";

type LoginForm = { next?: string; error?: string; status?: 200 | 403 | 429 };

/** By default it leads back to the page that was asked for. */
export function loginForm(c: WebContext, { next, error, status }: LoginForm = {}): Page {
  const { pathname, search } = new URL(c.req.url);
  next ??= pathname + search;
  const purpose = next.startsWith("/authorize")
    ? "An assistant asks to use your notes. Log in to decide what it may do."
    : "See what assistants have changed in your notes, and who is connected.";
  const content = html`
    <form class="card" method="post" action="/login">
      <h1>Log in</h1>
      <p class="muted">${purpose}</p>
      ${problem(error)}
      <input type="hidden" name="next" value="${next}">
      <label for="password">Owner password</label>
      <input id="password" name="password" type="password" autocomplete="current-password" aria-describedby="which" required autofocus>
      <p id="which" class="hint">This is the server's MCP_OWNER_PASSWORD, not your Trilium password.</p>
      <div class="actions"><button class="primary">Log in</button></div>
    </form>
  `;
  return page(c, { title: "Log in", status }, content);
}

export function loginRoute(sessions: Sessions): (c: WebContext) => Promise<Response> {
  return async (c) => {
    const given = await fieldOf(c, "next");
    // Only a path on this server: a browser reads //host and /\host as another one.
    const next = /^\/(?![/\\])[!-~]*$/.test(given) ? given : "/";
    const outcome = await sessions.logIn(c, await fieldOf(c, "password"));
    if (outcome === "done") return c.redirect(next, 303);
    if (outcome === "wrong") return await loginForm(c, { next, error: "That is not the password.", status: 403 });
    c.header("retry-after", `${outcome.retryAfterSeconds}`);
    const wait = counted(Math.ceil(outcome.retryAfterSeconds / 60), "minute");
    const error = `Too many wrong passwords were tried. Try again in ${wait}. Connected clients keep working.`;
    return await loginForm(c, { next, error, status: 429 });
  };
}
