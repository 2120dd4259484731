// ETAPI cannot protect a note or open a protected session, so on a real Trilium tests do it as its web UI does.

export interface Protection {
  /** Needs the session to be open. */
  protect(noteId: string): unknown;
  unlock(): unknown;
  lock(): unknown;
}

export function webProtection(url: string, password: string): Protection {
  const cookies = new Map<string, string>();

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
  }

  async function api(method: string, path: string, body: object = {}) {
    if (cookies.size === 0) {
      await send("POST", "/login", new URLSearchParams({ password }));
      await send("GET", "/");
    }
    const [csrfToken = ""] = decodeURIComponent(cookies.get("_csrf") ?? "").split("|");
    await send(method, path, JSON.stringify(body), { "content-type": "application/json", "x-csrf-token": csrfToken });
  }

  return {
    protect: (noteId) => api("PUT", `/api/notes/${noteId}/protect/1?subtree=0`),
    unlock: () => api("POST", "/api/login/protected", { password }),
    lock: () => api("POST", "/api/logout/protected"),
  };
}
