import { z } from "zod";
import { BackendError, UserError } from "../../lib/errors.ts";
import { RESULT_TOKENS } from "../../lib/limits.ts";
import { estimateTokens } from "../../lib/paging.ts";
import type { Reply, Tool } from "../define.ts";
import { textOf } from "../render.ts";
import { NoteId } from "../shared/params.ts";

/** Room for the ids of the notes that do not fit. */
const SPARE_TOKENS = 12;

type Read = (noteId: string) => Promise<Reply>;

/**
 * Several reads as one result, each under a line `=== noteId`. A note is shown as a single read would show it, or else left
 * for another call, so that no hash vouches for text that was cut off here.
 */
async function readSeveral(noteIds: string[], notices: Set<string>, read: Read): Promise<Reply> {
  const ids = [...new Set(noteIds)];
  if (ids.length === 1) return await read(ids[0]!);
  const [blocks, unread]: [string[], string[]] = [[], []];
  let budget = RESULT_TOKENS - SPARE_TOKENS * ids.length;
  let failures = 0;
  const ofTheCall = [...notices];
  const idsByNotice = new Map<string, string[]>();
  for (const noteId of ids) {
    let text: string;
    notices.clear();
    try {
      const reply = await read(noteId);
      text = textOf(reply) + (reply.picture ? "\n(Read it alone to see the picture.)" : "");
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof BackendError) throw error;
      text = `error: ${error.message}`;
      failures++;
    }
    // A line of a note must not pass for the start of the next.
    const block = `=== ${noteId}\n${text.replace(/^(?==== \w+$)/gm, "\\")}`;
    const tokens = estimateTokens(block);
    if (tokens > budget) unread.push(noteId);
    else {
      blocks.push(block);
      budget -= tokens;
      for (const notice of notices) idsByNotice.getOrInsert(notice, []).push(noteId);
    }
  }
  notices.clear();
  for (const notice of ofTheCall) notices.add(notice);
  for (const [notice, owners] of idsByNotice) notices.add(`For ${owners.join(", ")}: ${notice}`);
  if (failures === ids.length) throw new UserError(`No note could be read.\n${blocks.join("\n")}`);
  const notShown = unread.length > 0 ? `${unread.join(" ")} (no room; read them again, a long one alone)` : undefined;
  return { fields: { notes: blocks.length - failures, notShown }, text: blocks.join("\n\n") || undefined };
}

/** Lets a tool that reads one `noteId` take `noteIds` too. */
export function forSeveralNotes(tool: Tool): Tool {
  const { noteId: _, ...others } = tool.input;
  return {
    ...tool,
    input: {
      noteId: NoteId.optional(),
      noteIds: z.array(NoteId).max(50).optional().describe("Several at once"),
      ...others,
    },
    run({ noteId, noteIds = [], ...options }, context) {
      const ids = [...noteId ? [noteId] : [], ...noteIds as string[]] as string[];
      if (ids.length === 0) throw new UserError(`Invalid arguments for ${tool.name}. noteId is required, or noteIds.`);
      if (new Set(ids).size > 1 && options.offset) {
        throw new UserError("offset continues one note. Give its noteId alone.");
      }
      return readSeveral(ids, context.notices, (noteId) => tool.run({ ...options, noteId }, context));
    },
  };
}
