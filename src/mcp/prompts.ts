import { ProtocolError, ProtocolErrorCode, type Server } from "@modelcontextprotocol/server";
import { quote } from "../lib/errors.ts";
import type { Toolset } from "../tools/app.ts";

interface Prompt {
  name: string;
  title: string;
  description: string;
  /** Every tool that the text names. */
  needs: string[];
  text: string;
}

const PROMPTS: Prompt[] = [
  {
    name: "weekly_review",
    title: "Weekly review",
    description: "What changed in your notes in the last seven days, and what is still open.",
    needs: ["search_notes", "read_note", "list_tasks"],
    text:
      "Review my week in Trilium. Use search_notes with `note.dateModified >= TODAY-7`, newest first, and read the " +
      "notes that matter with read_note. Get my open tasks with list_tasks. Then tell me briefly, by topic and naming " +
      "the notes: what moved forward, what is still open, and three things to do next. Change nothing.",
  },
  {
    name: "triage_inbox",
    title: "Triage the inbox",
    description: "Proposes a place for each note in your inbox, and files those that you agree to.",
    needs: ["search_notes", "get_tree", "read_note", "move_notes"],
    text:
      "Help me empty my Trilium inbox. Find it with search_notes (`#inbox`); if there is none, ask me which note it " +
      "is. Use get_tree to see its children and how my other notes are arranged, and read each child with read_note. " +
      "Show me a table of each note, the existing place that suits it, and why. Wait for my answer, then file the ones " +
      "I agree to with move_notes. Delete nothing.",
  },
  {
    name: "save_conversation",
    title: "Save this conversation",
    description: "Saves what this conversation found and decided as a new note.",
    needs: ["search_notes", "create_note"],
    text:
      "Save this conversation in Trilium as one new note that will make sense to me in a year: the question, what " +
      "we found and decided, any code, figures and links exactly as they were, and next steps as `- [ ]` tasks. Leave " +
      "out small talk, passwords and keys. Use search_notes to find where I keep this topic, and create_note to put it " +
      "there under a specific title. Then tell me where it is.",
  },
];

/** Offers each prompt whose tools the caller has. */
export function servePrompts(server: Server, tools: Toolset): void {
  const offered = PROMPTS.filter(({ needs }) => needs.every(tools.has));
  if (offered.length === 0) return;
  server.registerCapabilities({ prompts: {} });
  server.setRequestHandler("prompts/list", () => ({
    prompts: offered.map(({ name, title, description }) => ({ name, title, description })),
  }));
  server.setRequestHandler("prompts/get", ({ params }) => {
    const prompt = offered.find(({ name }) => name === params.name);
    if (!prompt) {
      const names = offered.map(({ name }) => name).join(", ");
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `No prompt ${quote(params.name)} is offered, only ${names}.`,
      );
    }
    return {
      description: prompt.description,
      messages: [{ role: "user", content: { type: "text", text: prompt.text } }],
    };
  });
}
