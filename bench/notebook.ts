import { delay } from "./measure.ts";
import { fillCorpus } from "./corpus.ts";
import { start } from "./programs.ts";

const INDEXING_MS = 600_000;

/** A real Trilium that holds `size` notes of the corpus. */
export async function openNotebook(address, token, size, noteBytes) {
  const url = address.replace(/(\/etapi)?\/*$/, "");
  await fillCorpus(url, token, size, noteBytes);
  const etapi = async (method, path, body) => {
    const isJson = typeof body === "object";
    const response = await fetch(`${url}/etapi/${path}`, {
      method,
      headers: { authorization: token, "content-type": isJson ? "application/json" : "text/plain" },
      body: isJson ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text;
  };
  const notebook = {
    url,
    token,
    size,
    etapi,
    version: JSON.parse(await etapi("GET", "app-info")).appVersion,
    start: (program, env) => start(program, { ...program.envFor(notebook), ...env }),
    /** A note that is deleted, with all below it, when its scope ends. */
    async scratch(content = "", parentNoteId = "root") {
      const body = { parentNoteId, title: "Benchmark", type: "text", content };
      const { noteId } = JSON.parse(await etapi("POST", "create-note", body)).note;
      return { noteId, [Symbol.asyncDispose]: () => etapi("DELETE", `notes/${noteId}`) };
    },
  };
  return notebook;
}

/** Has the server build its index. Gives the seconds until all notes' text is in it, and until their files are too. */
export async function buildIndex(server) {
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1_000;
  let text;
  for (const deadline = Date.now() + INDEXING_MS; Date.now() < deadline; await delay(2_000)) {
    const { notice = "" } = JSON.parse(await server.call("search_notes", { search: "corpus", limit: 1 }));
    if (!/still being built/.test(notice)) text ??= seconds();
    if (!/still being/.test(notice)) return { text, files: seconds() };
  }
  throw new Error("The index was not built in time.");
}
