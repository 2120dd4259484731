// The owner's pages: rendered here, without any script. hono's `html` template escapes every value that it is given.
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { UserError } from "../../lib/errors.ts";
import { framesOf, log } from "../../lib/log.ts";
import { isSameSecret } from "../../lib/secrets.ts";
import { fieldOf, isCrossSite, type WebEnv } from "../session.ts";
import { consentPage } from "./authorize.ts";
import { changesPages } from "./changes.ts";
import { clientsPage } from "./clients.ts";
import { problemPage } from "./layout.ts";
import { loginForm, loginRoute } from "./login.ts";
import type { Site } from "./site.ts";
import { STYLE } from "./style.ts";

const POLICY = "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";
const HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "x-robots-tag": "noindex",
};

export function ownerPages(site: Site): Hono<WebEnv> {
  const { sessions, provider, settings } = site;
  const pages = new Hono<WebEnv>();
  pages.get("/style.css", (c) => c.body(STYLE, 200, { "content-type": "text/css", "cache-control": "max-age=300" }));

  pages.use(sessions.recognise, async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    // Browsers apply form-action to every redirect after a form, and a client's callback may redirect anywhere.
    c.header("content-security-policy", c.req.path === "/authorize" ? POLICY : `${POLICY}; form-action 'self'`);
    if (c.req.method === "GET" || c.req.method === "HEAD") return await next();
    const isOwnForm = !isCrossSite(c, settings.http!.publicUrl) &&
      (c.req.path === "/login" || (c.var.csrf !== undefined && isSameSecret(await fieldOf(c, "csrf"), c.var.csrf)));
    if (isOwnForm) return await next();
    if (c.req.path === "/") return problemPage(c, 404, "MCP is served on /mcp.");
    return problemPage(
      c,
      403,
      "This form is out of date, or came from another site. Go back, reload it and try again.",
    );
  });
  pages.post("/login", loginRoute(sessions));
  pages.get("/login", (c) => c.var.csrf ? c.redirect("/", 303) : loginForm(c, { next: "/" }));
  if (provider) pages.on(["GET", "POST"], "/authorize", consentPage(site, provider));

  for (const path of ["/", "/changes/*", "/clients/*"]) {
    pages.use(path, async (c, next) => c.var.csrf ? await next() : loginForm(c));
  }
  pages.post("/logout", async (c) => {
    await sessions.logOut(c);
    return c.redirect("/", 303);
  });
  pages.route("/", changesPages(site));
  pages.route("/clients", clientsPage(site));
  pages.all("*", (c) => problemPage(c, 404, "There is no such page. MCP is served on /mcp."));

  return pages.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    if (error instanceof UserError && c.var.csrf) return problemPage(c, 409, error.message);
    log(`A page failed with ${error.name} ${framesOf(error)[0]}`);
    return problemPage(c, 500, "The page failed because of a fault in this server.");
  });
}
