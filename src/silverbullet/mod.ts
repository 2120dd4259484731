import type { Call } from "../journal/call.ts";
import type { Fetch } from "../lib/http.ts";
import type { Settings, SilverBulletSettings } from "../lib/settings.ts";
import { Connection } from "./api/connection.ts";
import { Files } from "./api/files.ts";
import { Folder } from "./access/folder.ts";
import { PageIndex } from "./operations/page_index.ts";
import { Space } from "./operations/space.ts";
import { Writer } from "./operations/writer.ts";

export type { Page, Saved } from "./operations/edit.ts";
export type { Hit } from "./operations/search.ts";
export type { Space };

/** Sends no request. */
export function openSpace(
  own: SilverBulletSettings,
  settings: Settings,
  { fetch }: { fetch: Fetch },
): { confine(call: Call): Space; close(): void } {
  const connection = new Connection(own, fetch);
  const files = new Files(connection);
  const folder = new Folder(files, own.prefix);
  const index = new PageIndex(folder, settings);
  const writer = new Writer(files, folder, (name) => index.changed(name));
  const parts = { connection, files, folder, writer, index, rights: own.rights, allowScripts: settings.allowScripts };
  return { confine: (call) => new Space(parts, call), close: () => index.close() };
}
