// The owner's login: a password, a session cookie, and the checks that a form was sent from our own pages.
import { createHmac } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { isSameSecret } from "../lib/secrets.ts";
import type { Logins, RateLimit } from "./logins.ts";

export interface WebEnv {
  /** `address` is the visitor's, as far as it can be known. */
  Bindings: { address: string };
  /** `csrf` is set once the owner is known to be logged in. Every form carries it. */
  Variables: { csrf: string | undefined };
}

export type WebContext = Context<WebEnv>;

const COOKIE = "trilium-mcp-session";
const SESSION_SECONDS = 30 * 24 * 3600;
const WRONG_PASSWORDS: RateLimit = { kind: "password", windowMs: 15 * 60_000, perAddress: 10, total: 40 };

export class Sessions {
  readonly #logins: Logins;
  readonly #password: string;

  constructor(logins: Logins, password: string) {
    this.#logins = logins;
    this.#password = password;
  }

  /** Sets `csrf` if the request has a valid session. */
  readonly recognise: MiddlewareHandler<WebEnv> = async (c, next) => {
    const token = tokenOf(c);
    if (token && await this.#logins.get(this.#keyOf(token))) c.set("csrf", this.#sign(`csrf ${token}`));
    await next();
  };

  /** Starts a session if the password is right. While the limit holds, no password is looked at. */
  async logIn(c: WebContext, password: string): Promise<"done" | "wrong" | { retryAfterSeconds: number }> {
    const attempt = this.#logins.attempt(WRONG_PASSWORDS, c.env.address);
    if (!("forgive" in attempt)) return attempt;
    if (!isSameSecret(password.trim().normalize(), this.#password)) return "wrong";
    attempt.forgive();
    const token = crypto.getRandomValues(new Uint8Array(32)).toHex();
    await this.#logins.put(this.#keyOf(token), "open", { expirationTtl: SESSION_SECONDS });
    // Lax, since a client's login arrives by a link from the client's own site.
    setCookie(c, COOKIE, token, { httpOnly: true, sameSite: "Lax", maxAge: SESSION_SECONDS, prefix: prefixFor(c) });
    return "done";
  }

  async logOut(c: WebContext): Promise<void> {
    await this.#logins.delete(this.#keyOf(tokenOf(c) ?? ""));
    deleteCookie(c, COOKIE, { prefix: prefixFor(c) });
  }

  /** It depends on the password, so a new password ends every session. */
  #keyOf(token: string): string {
    return `session:${this.#sign(`session ${token}`)}`;
  }

  #sign(text: string): string {
    return createHmac("sha256", this.#password).update(text).digest("hex");
  }
}

function tokenOf(c: WebContext): string | undefined {
  return getCookie(c, COOKIE, "host") ?? getCookie(c, COOKIE);
}

/** Over HTTPS the cookie is Secure and bound to this host. The proxy ends TLS, so headers tell the scheme. */
function prefixFor(c: WebContext): "host" | undefined {
  return (c.req.header("origin") ?? c.req.header("x-forwarded-proto"))?.startsWith("https") ? "host" : undefined;
}

/** Whether the browser says that another site sent this request. */
export function isCrossSite(c: WebContext, publicUrl: string | undefined): boolean {
  const [site, origin] = [c.req.header("sec-fetch-site"), c.req.header("origin")];
  if (site) return site !== "same-origin" && site !== "none";
  return origin !== undefined && origin !== publicUrl && URL.parse(origin)?.host !== new URL(c.req.url).host;
}

/** One text field of the form that was posted, or "". */
export async function fieldOf(c: WebContext, name: string): Promise<string> {
  const value = (await c.req.parseBody().catch(() => undefined))?.[name];
  return typeof value === "string" ? value : "";
}
