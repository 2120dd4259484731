import type { TriliumCall } from "../../backend.ts";
import type { Imported, ImportRequest } from "./mod.ts";

/** The importer brings the converters and a YAML parser, so it waits for its first use. */
export async function importFiles(call: TriliumCall, request: ImportRequest): Promise<Imported> {
  return await (await import("./mod.ts")).importFiles(call, request);
}
