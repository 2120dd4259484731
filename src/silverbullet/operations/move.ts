import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { type Call, Operation } from "../../journal/call.ts";
import { quote, UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import { mapPooled } from "../../lib/pool.ts";
import { toBytes, toText } from "../../lib/text.ts";
import { contentOf, type FileEntry } from "../api/files.ts";
import { type Move, rewriteLinks } from "../syntax/links.ts";
import { checkNewName } from "../syntax/page_name.ts";
import { checkScripts, checkSize, type Edit, editPage } from "./edit.ts";
import type { Parts } from "./parts.ts";

export interface Moved {
  from: string;
  to: string;
  /** The pages whose links now follow. */
  updated: string[];
  /** The others that link to it, each with the reason. */
  failed: string[];
}

const PARALLEL_WRITES = 4;

export async function movePage(parts: Parts, from: string, to: string, call: Call): Promise<Moved> {
  const { files, folder, index } = parts;
  const { signal, operation } = call;
  if (from === to) throw new UserError(`The page is already named ${quote(to)}.`);
  checkNewName(to);
  const source = await folder.read(from, { signal });
  if (!source) throw await folder.notFound(from, signal);
  if (source.readOnly) throw new UserError(`The page ${quote(from)} is read-only in SilverBullet.`);
  await checkVacant(parts, to, signal);

  const entries = await files.list(signal);
  const move: Move = { from: folder.prefix + from, to: folder.prefix + to };
  // Short links came with the same release as conditional writes.
  if (source.conditional) move.shortName = shortNameLost(move, entries);
  const relink = (name: string, text: string): string => rewriteLinks(text, folder.prefix + name, move);
  const linking = await index.use(
    folder.inside(entries),
    call,
    ({ index, pages }) =>
      [...pages.keys()].sort().filter((name) => {
        const text = index.textOf(name)!;
        return name !== from && relink(name, text) !== text;
      }),
  );
  if (linking.length > BULK_NOTES) {
    throw new UserError(`${linking.length} pages link to ${quote(from)}; one move changes at most ${BULK_NOTES}.`);
  }

  // With one subject the page and its links are undone together, or links would be left pointing at nothing.
  await relocate(parts, { from, to, relink: (text) => relink(from, text) }, call);
  const finishing = { ...call, signal: new AbortController().signal };
  const moved: Moved = { from, to, updated: [], failed: [] };
  await mapPooled(linking, PARALLEL_WRITES, async (name) => {
    const edit: Edit = { intent: "passage", change: ({ text }) => relink(name, text) };
    try {
      if ((await editPage(parts, name, edit, finishing, from)).outcome === "updated") moved.updated.push(name);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      moved.failed.push(`${name}: ${error.message}`);
    }
  });
  moved.updated.sort();
  if (folder.prefix) operation.notices.add(`Links in pages outside ${folder.prefix} were not looked at.`);
  return moved;
}

async function checkVacant({ files, folder }: Parts, name: string, signal: AbortSignal): Promise<void> {
  if (!await files.glance(folder.pathOf(name), signal)) return;
  throw new UserError(`The page ${quote(name)} already exists, and a move never overwrites. Choose another name.`);
}

/** From 2.11 `[[Note]]` finds `folder/Note`, as long as no other page has that name. */
function shortNameLost({ from, to }: Move, entries: FileEntry[]): string | undefined {
  const short = posix.basename(from);
  const namesakes = entries.filter(({ name }) => posix.basename(name) === `${short}.md`);
  return namesakes.length === 1 && posix.basename(to) !== short ? short : undefined;
}

/** There is no rename, so this copies and then deletes: at no moment is the text in neither place. */
function relocate(
  parts: Parts,
  { from, to, relink }: { from: string; to: string; relink(text: string): string },
  call: Call,
): Promise<void> {
  const { folder, writer } = parts;
  return writer.hold([from, to], async () => {
    const source = await folder.read(from, { signal: call.signal });
    if (!source) throw await folder.notFound(from, call.signal);
    checkSize(from, source.bytes.length);
    const text = toText(source.bytes);
    const relinked = isUtf8(source.bytes) ? relink(text) : text;
    checkScripts(parts, text, relinked);
    const copy = contentOf(relinked === text ? source.bytes : toBytes(relinked));
    await writer.apply({ name: to, before: undefined, after: copy, subject: from }, call);

    const removal = new Operation();
    try {
      await writer.apply({ name: from, before: source, after: undefined, subject: from }, {
        ...call,
        operation: removal,
      });
      call.operation.steps.push(...removal.steps);
    } catch (error) {
      // The copy goes again only when the original is known to be there still.
      if (removal.touched || !await folder.read(from, {})) {
        call.operation.steps.pop();
        throw new UserError(`${(error as Error).message} Its text is now also in ${quote(to)}; no link was changed.`);
      }
      await writer.apply({ name: to, before: copy, after: undefined }, { ...call, operation: removal });
      call.operation.steps.pop();
      call.operation.touched = false;
      throw error;
    }
  });
}
