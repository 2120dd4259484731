// Notes as MCP resources, so that a person can mention one in their client. Everything here is a call of read_note or
// search_notes in the caller's toolset, so a resource shows exactly what those tools would.
import { ResourceNotFoundError, type Server } from "@modelcontextprotocol/server";
import { log } from "../lib/log.ts";
import type { Toolset } from "../tools/app.ts";

const PREFIX = "trilium://note/";
const MARKDOWN = "text/markdown";
const TEMPLATE = {
  uriTemplate: `${PREFIX}{noteId}`,
  name: "note",
  title: "Trilium note",
  description: "A note as Markdown. Type part of its title to find it.",
  mimeType: MARKDOWN,
};
/** A completion puts the title and a hyphen in front of the id. */
const NOTE_URI = /^trilium:\/\/note\/(?:.*-)?(\w+)\/?$/is;
const SHOWN = 20;
/** Clients list resources at every start, so the whole notebook is asked for only if a year brought no change. */
const RECENT = ["note.dateModified >= TODAY-7", "note.dateModified >= TODAY-365", "*"];

interface Hit {
  noteId: string;
  title: string;
  path: string;
}

/** Does nothing unless read_note is offered. Without search_notes, notes can be read but not listed or completed. */
export function serveResources(server: Server, tools: Toolset): void {
  if (!tools.has("read_note")) return;
  server.registerCapabilities({ resources: {}, completions: {} });
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [TEMPLATE] }));

  server.setRequestHandler("resources/list", async (_request, { mcpReq }) => ({
    resources: (await search(tools, RECENT, mcpReq.signal)).results.map(({ noteId, title, path }) => ({
      uri: PREFIX + noteId,
      name: title || noteId,
      description: path || undefined,
      mimeType: MARKDOWN,
    })),
  }));

  server.setRequestHandler("resources/read", async ({ params: { uri } }, { mcpReq }) => {
    const noteId = NOTE_URI.exec(uri.trim())?.[1];
    if (!noteId) throw new ResourceNotFoundError(uri, `A note's address is ${TEMPLATE.uriTemplate}.`);
    const { content, isError } = await tools.call("read_note", { noteId }, { signal: mcpReq.signal });
    const text = content.flatMap((block) => block.type === "text" ? block.text : []).join("\n");
    if (isError) throw new ResourceNotFoundError(uri, text);
    const pictures = content.filter((block) => block.type === "image");
    return {
      contents: [
        { uri, mimeType: MARKDOWN, text: `noteId: ${noteId}\n${text}` },
        ...pictures.map(({ mimeType, data }) => ({ uri, mimeType, blob: data })),
      ],
    };
  });

  server.setRequestHandler("completion/complete", async ({ params: { ref, argument } }, { mcpReq }) => {
    if (ref.type !== "ref/resource" || ref.uri !== TEMPLATE.uriTemplate) return { completion: { values: [] } };
    const words = wordsOf(argument.value).slice(0, 10);
    const inTitle = words.map((word) => `note.title *=* "${word}"`).join(" AND ");
    const { results, total } = await search(tools, inTitle ? [inTitle] : RECENT, mcpReq.signal);
    // A client shows the value and nothing else, and an id alone would tell the person nothing.
    const values = results.map(({ noteId, title }) => [...wordsOf(title), noteId].join("-"));
    return { completion: { values, total, hasMore: total > values.length } };
  });
}

/** Letters and digits only, which can neither end a quotation in a query nor a segment of an address. */
function wordsOf(text: string): string[] {
  return text.normalize().slice(0, 80).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** The hits of the first query that has any, the last changed first. */
async function search(
  tools: Toolset,
  queries: string[],
  signal: AbortSignal,
): Promise<{ results: Hit[]; total: number }> {
  for (const query of tools.has("search_notes") ? queries : []) {
    const args = { search: query, orderBy: "dateModified", orderDirection: "desc", limit: SHOWN };
    const { content: [block], isError } = await tools.call("search_notes", args, { signal });
    if (block?.type !== "text" || isError) {
      // A client may give up on a server whose list fails, although Trilium will be back.
      if (!signal.aborted) log("Notes could not be listed as resources; `trilium-mcp doctor` checks the connection.");
      break;
    }
    const found = JSON.parse(block.text);
    if (found.total > 0) return found;
  }
  return { results: [], total: 0 };
}
