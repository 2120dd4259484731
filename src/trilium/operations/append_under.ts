import { quote } from "../../lib/errors.ts";
import { hasSection } from "../../richtext/sections.ts";
import * as access from "../access/mod.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { appendToNote } from "./edit_text.ts";
import { viewNote } from "./read_content.ts";
import type { Written } from "./write_content.ts";

/** Appends to a section, and starts that section if the note lacks it, as a new day's note will. */
export function appendUnder(call: TriliumCall, noteId: string, text: string, section: string): Promise<Written> {
  return withLock(call, access.resolveId(call, noteId), async () => {
    const { view } = await viewNote(call, noteId);
    if (!view || hasSection(view, section)) return await appendToNote(call, noteId, text, section);
    const [, hashes = "##", title] = /^(?:(#{2,6}) |# )?(.*)$/.exec(section.replace(/\s+/g, " ").trim())!;
    const written = await appendToNote(call, noteId, `${hashes} ${title}\n\n${text.replace(/^\uFEFF/, "")}`);
    call.notices.add(`The section ${quote(title!)} is new.`);
    return written;
  });
}
