import { type Call, type CallOptions, newCall } from "../journal/call.ts";
import type { History } from "../journal/history.ts";
import { type Grant, ownerGrant } from "../lib/grant.ts";
import type { Settings } from "../lib/settings.ts";
import type { Sandbox } from "../sandbox/client.ts";
import { openState, type State } from "../state/mod.ts";
import type { Backends } from "./backends.ts";
import { callTool } from "./call.ts";
import type { ToolContext } from "./define.ts";
import { instructionsFor } from "./instructions.ts";
import { type ListedTool, Registry } from "./registry.ts";
import { renderError, type ToolResult } from "./render.ts";

/** The tools as one grant sees them. */
export interface Toolset {
  instructions: string;
  list(): ListedTool[];
  has(name: string): boolean;
  call(name: string, args: unknown, options: CallOptions): Promise<ToolResult>;
}

/** The server without a transport: one per process, shared by every connection and request. */
export interface App {
  ownerGrant: Grant;
  toolsFor(grant: Grant): Toolset;
  /** Trilium's operations under the owner's grant, for one lookup by the owner's pages. They are not journalled. */
  trilium(): Promise<ToolContext["trilium"] | undefined>;
  /** The journal as a grant may see it, for the owner's pages and commands. `client` is who an undo is recorded for. */
  history(grant: Grant, client?: string): History;
  /** Opens the state folder on first use. */
  state(): Promise<State>;
  /** Refuses new calls, lets the running writes finish, and stops background work. */
  close(): Promise<void>;
}

/** Sends no request. Throws a `UserError` when TOOLS names a tool that does not exist. */
export function createApp(settings: Settings, sandbox: Sandbox): App {
  // A client lists the tools at every start, and in most conversations calls none.
  let backends: Promise<Backends> | undefined;
  let openedState: Promise<State> | undefined;
  const state = (): Promise<State> => openedState ??= openState(settings.state.dir);
  const open = (): Promise<Backends> =>
    backends ??= state().then(async (opened) =>
      (await import("./backends.ts")).openBackends(settings, sandbox, opened)
    );
  const toolsets = new WeakMap<Grant, Toolset>();
  const runningWrites = new Set<Promise<unknown>>();
  let closing = false;

  /** `writes` keeps the server from closing before `task` has ended. */
  function withContext<T>(call: Call, writes: boolean, task: (context: ToolContext) => Promise<T>): Promise<T> {
    const result = open().then((opened) => task(opened.contextFor(call)));
    if (!writes) return result;
    runningWrites.add(result);
    return result.finally(() => runningWrites.delete(result));
  }

  function run(registry: Registry, name: string, args: unknown, call: Call): Promise<ToolResult> {
    if (closing) return Promise.resolve(renderError("The server is shutting down. Try again when it is back."));
    return withContext(call, registry.writes(name), (context) => callTool(registry, name, args, context));
  }

  function createToolset(grant: Grant): Toolset {
    const registry = new Registry(grant, { hasFilesDir: settings.filesDir !== undefined });
    return {
      instructions: instructionsFor(grant, registry),
      list: () => registry.list(),
      has: (name) => registry.has(name),
      call: (name, args, options) => run(registry, name, args, newCall(grant, options)),
    };
  }

  const app: App = {
    ownerGrant: ownerGrant(settings),
    toolsFor: (grant) => toolsets.getOrInsertComputed(grant, createToolset),
    trilium: async () => (await open()).contextFor(newCall(app.ownerGrant)).trilium,
    state,
    history: (grant, client = "the owner") => ({
      list: (query) => withContext(newCall(grant), false, ({ history }) => history.list(query)),
      show: (id) => withContext(newCall(grant), false, ({ history }) => history.show(id)),
      undo: (id) =>
        withContext(
          newCall(grant, { client }),
          true,
          ({ history, operation }) => operation.run(() => history.undo(id)),
        ),
    }),
    async close(): Promise<void> {
      closing = true;
      await Promise.allSettled(runningWrites);
      (await backends)?.close();
      (await openedState)?.close();
    },
  };
  app.toolsFor(app.ownerGrant);
  return app;
}
