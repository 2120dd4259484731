import { UserError } from "../lib/errors.ts";
import { defineJob, type JobContext } from "../sandbox/job.ts";

const MAX_BYTES = 64 * 1024;

async function fetchDocument(url: string, { signal }: JobContext): Promise<{ status: number; bytes: Uint8Array }> {
  const response = await fetch(url, { headers: { accept: "application/json" }, redirect: "error", signal });
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    if ((size += chunk.length) > MAX_BYTES) throw new UserError("the document is too large");
    chunks.push(chunk);
  }
  return { status: response.status, bytes: await new Blob(chunks).bytes() };
}

/** Downloads a known client's metadata document or public keys, since the server worker reaches only the back ends. */
export const FETCH_CLIENT_DOCUMENT = defineJob({
  name: "fetch-client-document",
  network: "known-clients",
  concurrency: 2,
  load: () => Promise.resolve(fetchDocument),
});
