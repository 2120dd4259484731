import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  CancelledNotificationSchema,
  ErrorCode,
  type JSONRPCMessage,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import { BASE64_UPLOAD_BYTES, formatBytes, REQUEST_BYTES } from "../lib/limits.ts";
import type { App } from "../tools/app.ts";
import { createMcpServer } from "./server.ts";

/** How long the last answers may take to leave, once the writes have finished. */
const FAREWELL_MS = 2_000;

/** Answers the messages of one connection or, over stateless HTTP, one request. */
export async function answerOn(transport: Transport, app: App): Promise<void> {
  const server = createMcpServer(app);
  // The SDK's own handler takes the request id 0 for none, and lets that call run on.
  server.setNotificationHandler(
    CancelledNotificationSchema,
    ({ params }) => server["_requestHandlerAbortControllers"].get(params.requestId)?.abort(),
  );
  await server.connect(transport);
}

export function rpcError(id: RequestId | null, code: number, message: string): object {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export const NOT_JSON = rpcError(null, ErrorCode.ParseError, "Parse error: the message is not JSON.");

export function tooLarge(id: RequestId | null): object {
  return rpcError(
    id,
    ErrorCode.InvalidRequest,
    `The request is larger than ${formatBytes(REQUEST_BYTES)}, and nothing was changed. Upload a file of more than ` +
      `${formatBytes(BASE64_UPLOAD_BYTES)} by its path in FILES_DIR.`,
  );
}

/** The request that this message cancels, if it is a cancellation. */
export function cancelledId(message: JSONRPCMessage): RequestId | undefined {
  if (!("method" in message) || message.method !== "notifications/cancelled") return undefined;
  return message.params?.requestId as RequestId | undefined;
}

/** Lets the answers of calls that have just finished reach their transport. */
export function answersSent(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

/** Waits for `delivery`, but not for a client that has stopped reading. */
export async function farewell(delivery: Promise<void>): Promise<void> {
  const late = Promise.withResolvers<void>();
  const timer = setTimeout(late.resolve, FAREWELL_MS);
  await Promise.race([delivery, late.promise]);
  clearTimeout(timer);
}
