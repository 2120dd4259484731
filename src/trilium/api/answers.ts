import { BackendError, NotFoundError, type UserError } from "../../lib/errors.ts";
import type { Answer, Endpoint } from "../../lib/http.ts";
import { toText } from "../../lib/text.ts";

/** The route does not exist on this server. */
export class NoRouteError extends BackendError {}

function isJson({ headers }: Answer): boolean {
  return headers.get("content-type")?.startsWith("application/json") ?? false;
}

export function notEtapi(endpoint: Endpoint, status: number): BackendError {
  const cause = status >= 502 && status <= 504
    ? "A proxy in front of Trilium cannot reach it: check that Trilium is running."
    : status === 413
    ? "A proxy in front of Trilium refuses a body of this size."
    : "It may be a login page or another service. TRILIUM_URL must lead to Trilium, with /etapi let past any login.";
  return new BackendError(`${endpoint.url} answered ${status}, but not as Trilium's ETAPI does. ${cause}`, { status });
}

export function jsonOf<T>(endpoint: Endpoint, answer: Answer): T {
  if (!isJson(answer)) throw notEtapi(endpoint, answer.status);
  return JSON.parse(toText(answer.bytes));
}

/** Words an answer whose status is 400 or more. */
export function errorOf(endpoint: Endpoint, answer: Answer): UserError {
  const { status } = answer;
  if (!isJson(answer)) return notEtapi(endpoint, status);
  const { code, message = "" } = jsonOf<{ code?: string; message?: string }>(endpoint, answer);
  if (status === 401) {
    return new BackendError(
      "Trilium refused the token. Set TRILIUM_TOKEN to one made in Trilium under Options > ETAPI.",
      { status, code },
    );
  }
  if (status === 404 && code) return new NotFoundError(message);
  if (status === 404) {
    return new NoRouteError(`There is no such ETAPI route at ${endpoint.url}. Check TRILIUM_URL.`, { status });
  }
  return new BackendError(`Trilium answered ${status}${code ? ` ${code}` : ""}: ${message.slice(0, 300)}`, {
    status,
    code,
  });
}
