// Requests and responses between two threads. Byte arrays in either are moved, not copied: the sender loses them.
import { UserError } from "../lib/errors.ts";

/** A worker, a worker's own global scope, or a message port. */
export interface Port {
  postMessage(message: unknown, transfer: Transferable[]): void;
  addEventListener(type: "message", listener: (event: MessageEvent) => void): void;
}

/** Aborting `signal` aborts the handler's signal. The promise still waits for the handler's response. */
export type Send<Request, Response> = (request: Request, signal?: AbortSignal) => Promise<Response>;

export type Handler<Request, Response> = (request: Request, signal: AbortSignal) => Promise<Response>;

type RequestMessage<Request> = { id: number; request: Request } | { id: number; cancel: true };
type ResponseMessage<Response> = { id: number; response: Response } | { id: number; error: string };

export function sendRequests<Request, Response>(port: Port): Send<Request, Response> {
  const waiting = new Map<number, (message: ResponseMessage<Response>) => void>();
  port.addEventListener("message", ({ data }) => waiting.get(data.id)?.(data));
  let lastId = 0;

  return async (request, signal) => {
    const id = ++lastId;
    const cancel = (): void => post(port, { id, cancel: true });
    post(port, { id, request });
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    const message = await new Promise<ResponseMessage<Response>>((resolve) => waiting.set(id, resolve));
    waiting.delete(id);
    signal?.removeEventListener("abort", cancel);
    if ("error" in message) throw new UserError(message.error);
    return message.response;
  };
}

/** An error that `handle` throws reaches the sender as a `UserError`. */
export function handleRequests<Request, Response>(
  port: Port,
  handle: Handler<Request, Response>,
  afterResponse?: () => void,
): void {
  const running = new Map<number, AbortController>();
  port.addEventListener("message", async ({ data }: MessageEvent<RequestMessage<Request>>) => {
    const { id } = data;
    if ("cancel" in data) return running.get(id)?.abort();
    const controller = new AbortController();
    running.set(id, controller);
    try {
      post(port, { id, response: await handle(data.request, controller.signal) });
    } catch (error) {
      const unexpected = `an unexpected error occurred (${String(error).slice(0, 200)})`;
      post(port, { id, error: error instanceof UserError ? error.message : unexpected });
    }
    running.delete(id);
    afterResponse?.();
  });
}

function post(port: Port, message: RequestMessage<unknown> | ResponseMessage<unknown>): void {
  port.postMessage(message, [...new Set(transferablesIn(message))]);
}

function transferablesIn(value: unknown): Transferable[] {
  if (value instanceof MessagePort) return [value];
  if (ArrayBuffer.isView(value)) {
    // A view of part of a buffer is copied, because other views may share that buffer.
    return value.byteLength === value.buffer.byteLength ? [value.buffer as ArrayBuffer] : [];
  }
  if (typeof value !== "object" || value === null) return [];
  return (value instanceof Map ? [...value.values()] : Object.values(value)).flatMap(transferablesIn);
}
