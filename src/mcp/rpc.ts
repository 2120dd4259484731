import { INVALID_REQUEST, PARSE_ERROR, type RequestId } from "@modelcontextprotocol/server";
import { BASE64_UPLOAD_BYTES, formatBytes, REQUEST_BYTES } from "../lib/limits.ts";

export function rpcError(id: RequestId | null, code: number, message: string): object {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export const NOT_JSON = rpcError(null, PARSE_ERROR, "Parse error: the message is not JSON.");

export function tooLarge(id: RequestId | null): object {
  const problem = `The request is larger than ${formatBytes(REQUEST_BYTES)}, and nothing was changed.`;
  const advice = `Upload a file of more than ${formatBytes(BASE64_UPLOAD_BYTES)} by its path in FILES_DIR.`;
  return rpcError(id, INVALID_REQUEST, `${problem} ${advice}`);
}
