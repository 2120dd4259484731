import type { Call } from "../../core/call.ts";
import type { Fetch } from "../../core/http.ts";
import type { Settings, SilverBulletSettings } from "../../core/settings.ts";
import { Connection } from "../../silverbullet/connection.ts";
import { Files } from "../../silverbullet/files.ts";
import { Folder } from "./folder.ts";
import { PageIndex } from "./page_index.ts";
import { Space } from "./space.ts";
import { Writer } from "./writer.ts";

export type { Page, Saved } from "./edit.ts";
export type { Hit } from "./search.ts";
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
