import { quote, UserError } from "../lib/errors.ts";

export const PUBLIC = "public";

const ENTRY = /^(\*\.)?(\[[\da-f:.]+\]|[^\s:/\\?#@*%[\]]+)(?::(\d{1,5}))?$/i;

/** The entries of CLIP_ALLOWED_HOSTS, spelled as URLs spell their hosts: lower case, punycode, canonical addresses. */
export function parseAllowedHosts(text: string): string[] {
  return [...new Set(text.split(",").map((entry) => entry.trim()).filter(Boolean).map(parseEntry))];
}

function parseEntry(entry: string): string {
  const [, wildcard = "", name, port] = ENTRY.exec(URL.canParse(`http://[${entry}]`) ? `[${entry}]` : entry) ?? [];
  const url = name === undefined ? null : URL.parse(`http://${name}`);
  const host = url ? hostOf(url) : "";
  const isAddress = /^\[|^\d+(\.\d+){3}$/.test(host);
  const valid = (isAddress || /^[\w-]+(\.[\w-]+)*$/.test(host)) && !(wildcard && (isAddress || port)) &&
    (port === undefined || (Number(port) >= 1 && Number(port) <= 65535));
  if (!valid) {
    throw new UserError(
      `CLIP_ALLOWED_HOSTS has the entry ${quote(entry)}. Each comma-separated entry is a host, host:port, *.domain ` +
        "or the word public, without a scheme or path.",
    );
  }
  return wildcard + host + (port ? `:${Number(port)}` : "");
}

function hostOf(url: URL): string {
  return url.hostname.replace(/\.$/, "");
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

export function hostAndPort(url: URL): string {
  return `${hostOf(url)}:${portOf(url)}`;
}

export function isWebUrl(url: URL): boolean {
  return url.protocol === "http:" || url.protocol === "https:";
}

/** The list without `public`. It applies to addresses that a model wrote, which could leak notes to any server. */
export function namedOnly(allowedHosts: string[]): string[] {
  return allowedHosts.filter((entry) => entry !== PUBLIC);
}

/** Which addresses the URL's host may resolve to: any when it is named exactly, else public ones or none. */
export function reachOf(url: URL, allowedHosts: string[]): "any" | "public" | "none" {
  if (!isWebUrl(url)) return "none";
  const host = hostOf(url);
  if (namedOnly(allowedHosts).some((entry) => entry === host || entry === hostAndPort(url))) return "any";
  const covers = (entry: string): boolean =>
    entry === PUBLIC || (entry.startsWith("*.") && `.${host}`.endsWith(entry.slice(1)));
  return allowedHosts.some(covers) ? "public" : "none";
}
