import { z } from "zod";
import type { Saved } from "../../silverbullet/operations/edit.ts";
import type { Fields } from "../define.ts";

export const PageName = z.string().describe("Page name, such as Projects/Alpha");
export const IfMatch = z.string().optional().describe("The etag of a read; refused if the page has changed since");

export function savedFields({ name, outcome, etag }: Saved): Fields {
  return { page: name, result: outcome, etag };
}
