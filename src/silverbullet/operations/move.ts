import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import pMap from "p-map";
import { quote, UnconfirmedError, UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import { toBytes, toText } from "../../lib/text.ts";
import { assertNoNewScript, assertPageWritable, assertRight, assertSize } from "../access/rules.ts";
import { contentOf, type FileEntry } from "../api/files.ts";
import { type SilverBulletCall, withPages } from "../backend.ts";
import { writePage } from "../changes.ts";
import { isNamedInScript, type Move, rewriteLinks } from "../syntax/links.ts";
import { checkNewName, parsePageRef } from "../syntax/page_name.ts";
import { editPage, type PageEdit } from "./edit.ts";

export interface Moved {
  from: string;
  to: string;
  /** The pages whose links now follow. */
  updated: string[];
  /** Those in which a link could not follow, each with the reason. */
  failed: string[];
}

const PARALLEL_WRITES = 4;

/** Nothing of the user's is lost, so the right to update is enough. */
export async function movePage(call: SilverBulletCall, page: string, target: string): Promise<Moved> {
  assertRight(call, "update");
  const { backend: { files, index }, folder, signal, notices } = call;
  // Either name is refused before a request is made for the other.
  for (const given of [page, target]) parsePageRef(given);
  const [from, to] = [await folder.resolve(page, "whole", signal), await folder.resolve(target, "whole", signal)];
  if (from === to) throw new UserError(`The page is already named ${quote(to)}.`);
  checkNewName(to);
  const source = await folder.read(from, { signal });
  if (!source) throw await folder.notFound(from, signal);
  assertPageWritable(call, from, source);
  if (await files.readOnce(folder.pathOf(to), signal)) {
    throw new UserError(`The page ${quote(to)} already exists, and a move never overwrites. Choose another name.`);
  }

  const entries = await files.list(signal);
  const move: Move = { from: folder.prefix + from, to: folder.prefix + to };
  const file = `${move.from}.md`;
  move.hasTwin = entries.some(({ name }) => name !== file && name.normalize() === file.normalize());
  // Short links came with the same release as conditional writes.
  if (source.conditional) move.shortName = shortNameLost(move, entries);
  const relink = (name: string, text: string): string => rewriteLinks(text, folder.prefix + name, move);
  const linking: string[] = [];
  const scripted: string[] = [];
  await index.use(call, folder.inside(entries), (index, pages) => {
    for (const page of pages) {
      const [name, text] = [page.name, index.textOf(page.text)];
      if (name !== from && relink(name, text) !== text) linking.push(name);
      if (isNamedInScript(text, folder.prefix + name, move)) scripted.push(name === from ? to : name);
    }
  });
  if (linking.length > BULK_NOTES) {
    throw new UserError(`${linking.length} pages link to ${quote(from)}; one move changes at most ${BULK_NOTES}.`);
  }

  // The page and its links are undone together, or links would be left pointing at nothing.
  call.operation.isIndivisible = true;
  await relocate(call, from, to, (text) => relink(from, text));
  const failed = scripted.map((name) => `${name}: a script or query there still names ${quote(move.from)}.`);
  const moved: Moved = { from, to, updated: [], failed };
  await pMap(linking, async (name) => {
    const edit: PageEdit = { intent: "passage", change: ({ text }) => relink(name, text) };
    try {
      if ((await editPage(call, name, edit)).outcome === "updated") moved.updated.push(name);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      moved.failed.push(`${name}: ${error.message}`);
    }
  }, { concurrency: PARALLEL_WRITES });
  moved.updated.sort();
  if (folder.prefix) notices.add(`Links in pages outside ${folder.prefix} were not looked at.`);
  return moved;
}

/** From 2.11 `[[Note]]` finds `folder/Note`, as long as no other page has that name. */
function shortNameLost({ from, to }: Move, entries: FileEntry[]): string | undefined {
  const short = posix.basename(from);
  const namesakes = entries.filter(({ name }) => posix.basename(name) === `${short}.md`);
  return namesakes.length === 1 && posix.basename(to) !== short ? short : undefined;
}

/** There is no rename, so this copies and then deletes: at no moment is the text in neither place. */
function relocate(call: SilverBulletCall, from: string, to: string, relink: (text: string) => string): Promise<void> {
  const { folder, operation, signal } = call;
  return withPages(call, [from, to], async () => {
    const source = await folder.read(from, { signal });
    if (!source) throw await folder.notFound(from, signal);
    assertSize(from, source.bytes.length);
    const text = toText(source.bytes);
    const relinked = isUtf8(source.bytes) ? relink(text) : text;
    assertNoNewScript(call, text, relinked);
    const copy = contentOf(relinked === text ? source.bytes : toBytes(relinked));
    const start = operation.records.length;
    await writePage(call, { name: to, before: undefined, after: copy, twin: { name: from, bytes: source.bytes } });
    try {
      await writePage(call, { name: from, before: source, after: undefined, twin: { name: to, bytes: copy.bytes } });
    } catch (error) {
      // The copy goes again only when the original is known to be there still.
      if (error instanceof UnconfirmedError || !await folder.read(from, {})) {
        throw new UserError(`${(error as Error).message} Its text is now also in ${quote(to)}; no link was changed.`);
      }
      await writePage(call, { name: to, before: copy, after: undefined });
      operation.discardFrom(start);
      throw error;
    }
  });
}
