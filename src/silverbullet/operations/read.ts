import { isUtf8 } from "node:buffer";
import { decodeText } from "../../lib/decode.ts";
import { partialHash } from "../../lib/paging.ts";
import { toText } from "../../lib/text.ts";
import { isLong } from "../access/rules.ts";
import type { FileEntry, StoredFile } from "../api/files.ts";
import { checkStatus, type Status } from "../api/server.ts";
import type { SilverBulletCall } from "../backend.ts";
import { splitBom } from "../syntax/text.ts";

export interface Page {
  name: string;
  /** With its BOM, if it has one. */
  text: string;
  etag: string;
}

export function pageOf(name: string, { bytes, etag }: StoredFile): Page {
  return { name, text: toText(bytes), etag };
}

/** The etag for a caller who has seen only a part of the page. */
export function partialEtag({ text, etag }: Page): string {
  return isLong(text) ? partialHash(etag) : etag;
}

export function status({ backend, folder, signal }: SilverBulletCall): Promise<Status> {
  return checkStatus(backend.transport, folder.prefix, signal);
}

export function listPages({ folder, signal }: SilverBulletCall): Promise<FileEntry[]> {
  return folder.list(signal);
}

type ReadPage = Page & Pick<StoredFile, "lastModified" | "readOnly"> & { partialEtag: string };

/** `page` is a name in any of the forms that people write. The text comes without its BOM. */
export async function readPage({ folder, signal, notices }: SilverBulletCall, page: string): Promise<ReadPage> {
  const name = await folder.resolve(page, "read", signal);
  // A name copied from a link holds the prefix. Only a read may guess so.
  for (const candidate of new Set([name, name.startsWith(folder.prefix) ? name.slice(folder.prefix.length) : name])) {
    const file = await folder.read(candidate, { signal });
    if (!file) continue;
    const found = pageOf(candidate, file);
    if (!isUtf8(file.bytes)) {
      found.text = await decodeText(file.bytes);
      notices.add(
        "The page is not UTF-8, so its encoding was guessed, and SilverBullet shows it garbled. To edit it, first " +
          "write all its text back with sb_write_page, which stores it as UTF-8.",
      );
    }
    const { lastModified, readOnly } = file;
    return { ...found, text: splitBom(found.text).body, lastModified, readOnly, partialEtag: partialEtag(found) };
  }
  throw await folder.notFound(name, signal);
}
