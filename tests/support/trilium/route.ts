// What the route files share: the shape of a handler, lookups that answer 404, and ETAPI's body validation.
import { Buffer } from "node:buffer";
import { noteTypes } from "./creation.ts";
import { EtapiError, holdsText, setContent, type Stored } from "./model.ts";
import type { Store } from "./store.ts";

export interface Call {
  store: Store;
  /** The one variable part of the route's path. */
  id: string;
  query: URLSearchParams;
  /** Text, bytes or parsed JSON; undefined for any other content type, which Trilium does not read. */
  body: unknown;
}

/** Keyed by "METHOD path/:id". A handler returns JSON, a Response, or nothing for 204. */
export type Routes = Record<string, (call: Call) => unknown>;

export function json(body: unknown, status = 200): Response {
  return new Response(JSON.stringify(body), { status, headers: { "content-type": "application/json; charset=utf-8" } });
}

export function find<T>(entities: Map<string, T>, kind: string, id: string): T {
  const entity = entities.get(id);
  if (!entity) throw new EtapiError(404, `${kind.toUpperCase()}_NOT_FOUND`, `${kind} '${id}' not found.`);
  return entity;
}

export const READ_CONTENT = "content cannot be read";
export const MODIFY = "cannot be modified";

export function findUnprotected<T extends Stored>(entities: Map<string, T>, kind: string, id: string, act: string): T {
  const entity = find(entities, kind, id);
  if (!entity.isProtected) return entity;
  const message = `${kind} '${id}' is protected and ${act} through ETAPI.`;
  throw new EtapiError(400, `${kind.toUpperCase()}_IS_PROTECTED`, message);
}

export function contentResponse(entity: Stored): Response {
  const type = holdsText(entity)
    ? `${entity.mime || "text/html"}; charset=utf-8`
    : entity.mime || "application/octet-stream";
  return new Response(new Uint8Array(entity.content), { headers: { "content-type": type } });
}

const BOM = Buffer.from("\uFEFF");

export function putContent({ store, id, body }: Call, entity: Stored, idField: string): void {
  if (body === undefined) throw new Error(`Cannot set null content to ${idField} '${id}'`);
  if (!Buffer.isBuffer(body)) return setContent(entity, String(body));
  const dropsBom = store.since("0.103.0") && holdsText(entity) && body.subarray(0, BOM.length).equals(BOM);
  setContent(entity, dropsBom ? body.subarray(BOM.length) : body);
}

type Check = (value: unknown, store: Store) => string | false;

const must = (holds: (value: unknown) => boolean, complaint: string): Check => (value) =>
  !holds(value) && `'${value}' ${complaint}`;
const isString = must((value) => typeof value === "string", "is not a string");
const oneOf = (kind: string, allowed: string[]) =>
  must((value) => allowed.some((a) => a === value), `is not a valid ${kind}, allowed types are: ${allowed.join(", ")}`);
const dateTime = (kind: string, zone: string, example: string): Check => (value, store) =>
  isString(value, store) ||
  !new RegExp(String.raw`^$|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}${zone}`).test(String(value)) &&
    `Invalid ${kind} date time format in '${value}'. Correct format shoud follow example: '2023-08-21 23:38:51.110${example}'`;

// The complaints are Trilium's, misprints included.
const CHECKS = {
  string: isString,
  stringOrNull: isString,
  integer: must(Number.isInteger, "is not an integer"),
  boolean: must((value) => typeof value === "boolean", "is not a boolean"),
  note: (value, store) => !store.notes.has(String(value)) && `Note '${value}' does not exist`,
  newId: must(
    (value) => typeof value === "string" && /^\w{4,128}$/.test(value),
    "is not a valid entityId. Only alphanumeric characters are allowed of length 4 to 32.",
  ),
  noteType: (value, store) => oneOf("note type", noteTypes(store))(value, store),
  attributeType: oneOf("attribute type", ["label", "relation"]),
  localDate: dateTime("local", String.raw`[+-]\d{4}`, "+0200"),
  utcDate: dateTime("UTC", "Z", "Z"),
} satisfies Record<string, Check>;

export type Allowed = Record<string, keyof typeof CHECKS>;

/** Checks the keys that are present; like Trilium, it never notices one that is missing. */
export function validated<T = object>({ body, store }: Call, allowed: Allowed): T {
  for (const [key, value] of Object.entries(body as object)) {
    const check = Object.hasOwn(allowed, key) ? allowed[key] : undefined;
    if (!check) throw new EtapiError(400, "PROPERTY_NOT_ALLOWED", `Property '${key}' is not allowed for this method.`);
    const complaint = value === null ? check !== "stringOrNull" && "cannot be null" : CHECKS[check](value, store);
    if (complaint) {
      throw new EtapiError(400, "PROPERTY_VALIDATION_ERROR", `Validation failed on property '${key}': ${complaint}.`);
    }
  }
  return body as T;
}
