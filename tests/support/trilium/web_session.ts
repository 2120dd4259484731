// ETAPI cannot protect a note or open a protected session, so on a real Trilium tests do it as its web UI does.
import { isAtLeast } from "./versions.ts";

export interface Protection {
  /** Needs the session to be open. */
  protect(noteId: string): unknown;
  unlock(): unknown;
  lock(): unknown;
}

export function webProtection(url: string, password: string, version: string): Protection {
  const cookies = new Map<string, string>();
  let csrfToken: string | undefined;

  async function send(method: string, path: string, body?: BodyInit, headers: Record<string, string> = {}) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(url + path, { method, body, redirect: "manual", headers: { ...headers, cookie } });
    for (const line of response.headers.getSetCookie()) {
      const [, name = "", value = ""] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      cookies.set(name, value);
    }
    const text = await response.text();
    if (response.status >= 400 || text.startsWith('{"success":false')) {
      throw new Error(`Trilium's web API answered ${response.status} to ${method} ${path}: ${text.slice(0, 200)}`);
    }
    return text;
  }

  /** Gives the CSRF token, which is in /bootstrap or, on a version without that route, in a cookie. */
  async function logIn(): Promise<string> {
    await send("POST", "/login", new URLSearchParams({ password }));
    await send("GET", "/");
    if (isAtLeast(version, "0.102.0")) return JSON.parse(await send("GET", "/bootstrap")).csrfToken;
    return decodeURIComponent(cookies.get("_csrf") ?? "").split("|")[0] ?? "";
  }

  async function api(method: string, path: string, body: object = {}) {
    csrfToken ??= await logIn();
    await send(method, path, JSON.stringify(body), { "content-type": "application/json", "x-csrf-token": csrfToken });
  }

  return {
    protect: (noteId) => api("PUT", `/api/notes/${noteId}/protect/1?subtree=0`),
    unlock: () => api("POST", "/api/login/protected", { password }),
    lock: () => api("POST", "/api/logout/protected"),
  };
}
