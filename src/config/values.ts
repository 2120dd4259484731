import { quote, UserError } from "../lib/errors.ts";
import { readPath, readText } from "./files.ts";
import type { Given } from "./sources.ts";

function invalid({ label, text }: Given, wanted: string): UserError {
  return new UserError(`${label} is ${quote(text)}, but must be ${wanted}.`);
}

export function asBoolean(given: Given): boolean {
  if (/^(true|1|yes|on)$/i.test(given.text)) return true;
  if (/^(false|0|no|off)$/i.test(given.text)) return false;
  throw invalid(given, "true or false (or on or off, 1 or 0)");
}

export function asMilliseconds(given: Given): number {
  // A timer overflows past 2^31 ms.
  if (/^[1-9]\d{0,8}$/.test(given.text)) return Number(given.text);
  throw invalid(given, "a whole number of milliseconds, such as 30000");
}

export function asDays(given: Given): number {
  if (/^[1-9]\d{0,4}$/.test(given.text)) return Number(given.text);
  throw invalid(given, "a whole number of days, such as 30");
}

export function asPort(given: Given): number {
  if (/^\d+$/.test(given.text) && Number(given.text) <= 65535) return Number(given.text);
  throw invalid(given, "a port number up to 65535");
}

/** IPv6 addresses come without brackets. */
export function asListenHost(given: Given): string {
  const bare = given.text.replace(/^\[(.*)\]$/, "$1");
  const url = /^[\w.:-]+$/.test(bare) && URL.parse(`http://${bare.includes(":") ? `[${bare}]` : bare}`);
  if (url) return url.hostname.replace(/^\[(.*)\]$/, "$1");
  throw invalid(given, "a host name or IP address without a port, such as 127.0.0.1");
}

export function asTransport(given: Given): "stdio" | "http" {
  if (/^stdio$/i.test(given.text)) return "stdio";
  if (/^(streamable[-_]?)?http$/i.test(given.text)) return "http";
  throw invalid(given, "stdio or http");
}

/** Also accepts the address as a browser shows it. Errors omit the value, which could hold a password. */
export function asBackendUrl({ text, label }: Given): string {
  const url = /^https?:\/\/[^\s,*]+$/i.test(text) && URL.parse(text);
  if (!url) {
    throw new UserError(`${label} must be an address with http:// or https://, such as http://localhost:8080.`);
  }
  if (url.username || url.password) {
    throw new UserError(`${label} must not hold a user name or password. The token is what signs in.`);
  }
  return url.origin + url.pathname.replace(/(\/+(etapi|\.fs))?\/*$/i, "");
}

export function asToken({ text, label }: Given): string {
  const token = text.replace(/^Bearer\s+/i, "");
  if (/^[ -~]+$/.test(token)) return token;
  throw new UserError(
    `${label} ${
      token ? "holds a line break, a typographic quote or another character that no token has" : "is empty"
    }.`,
  );
}

/** An id, or a link whose path of ids ends in it. */
export function asNoteId(given: Given): string {
  const id = /^(?:[^#]*#)?(?:\w+\/)*(\w{4,128})(?:\?.*)?$/.exec(given.text)?.[1];
  if (id) return id.toLowerCase() === "root" ? "root" : id;
  throw invalid(given, "a note id, as Trilium's Note Info shows it");
}

export function asPrefix(given: Given): string {
  const parts = given.text.split("/").map((part) => part.trim()).filter(Boolean);
  if (parts.some((part) => part.startsWith(".") || part.includes("\\"))) {
    throw invalid(given, "a folder of the space, such as notes/work");
  }
  return parts.map((part) => `${part}/`).join("");
}

function asList({ text }: Given): string[] {
  return text.toLowerCase().split(/[\s,]+/).filter(Boolean);
}

export function asTools(given: Given): "all" | "compact" | string[] {
  const names = asList(given);
  if (names.length === 0) throw invalid(given, "all, compact, or names of tools");
  const [first] = names;
  return names.length === 1 && (first === "all" || first === "compact") ? first : names;
}

/** Ports are dropped, because the check against DNS rebinding needs only the name. */
export function asHostNames(given: Given): string[] {
  return asList(given).map((host) => {
    const url = !/[/*@]/.test(host) && URL.parse(`http://${host}`);
    if (url) return url.hostname;
    throw invalid(given, "host names with commas, such as nas.local,192.168.1.5");
  });
}

export function asOrigins(given: Given): string[] {
  return asList(given).map((origin) => {
    const url = !origin.includes("*") && URL.parse(origin);
    if (url && url.host) return `${url.protocol}//${url.host}`;
    throw invalid(given, "origins with commas, such as https://chat.example.com");
  });
}

export function asTimeZone(given: Given): string {
  const name = given.text.replace(/^:/, "").replace(/^\/.*\/zoneinfo\//, "");
  // Two spellings that systems set by themselves.
  if (name === "/etc/localtime") return Temporal.Now.timeZoneId();
  try {
    return Temporal.Now.zonedDateTimeISO(name === "UTC0" ? "UTC" : name).timeZoneId;
  } catch {
    throw invalid(given, "the name of a time zone, such as Europe/Berlin");
  }
}

export function asFolder(given: Given): string {
  const label = `${given.label} ${quote(given.text)}`;
  const path = readPath(label, given.text, Deno.realPathSync);
  if (readPath(`${given.label} ${quote(path)}`, path, Deno.statSync).isDirectory) return path;
  throw invalid(given, "a folder");
}

export function asCertificates(given: Given): string {
  const text = readText(`${given.label} ${quote(given.text)}`, given.text);
  // Only the certificates are kept: the same file often holds the private key.
  const certificates = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)?.join("\n");
  if (!certificates) throw invalid(given, "a file in PEM form, with a line -----BEGIN CERTIFICATE-----");
  try {
    Deno.createHttpClient({ caCerts: [certificates] }).close();
  } catch {
    throw new UserError(`${given.label} holds a damaged certificate. Export it again, in PEM form.`);
  }
  return certificates;
}
