import type { Rights } from "../../lib/settings.ts";
import type { Connection } from "../api/connection.ts";
import type { Files } from "../api/files.ts";
import type { Folder } from "../access/folder.ts";
import type { PageIndex } from "./page_index.ts";
import type { Writer } from "./writer.ts";

/** What all calls share. Tools never see it. */
export interface Parts {
  connection: Connection;
  files: Files;
  folder: Folder;
  writer: Writer;
  index: PageIndex;
  rights: Rights;
  allowScripts: boolean;
}
