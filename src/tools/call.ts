import { type Call, Operation } from "../journal/call.ts";
import { UserError } from "../lib/errors.ts";
import { formatBytes, UNDO_BYTES } from "../lib/limits.ts";
import { framesOf, log } from "../lib/log.ts";
import type { UndoLog } from "../journal/journal.ts";
import type { Fields, ToolContext } from "./define.ts";
import { withoutDeadEnds } from "./advice.ts";
import { parseArguments } from "./arguments.ts";
import type { Registry } from "./registry.ts";
import { renderError, renderReply, type ToolResult } from "./render.ts";

export interface CallOptions {
  signal: AbortSignal;
  progress?: Call["progress"];
}

interface Caller {
  registry: Registry;
  undoLog: UndoLog;
  contextFor(call: Call): ToolContext;
  closing: boolean;
}

/** Every tool call goes through here: allow, validate, run, record for undo, and word the outcome. Never rejects. */
export async function callTool(
  { registry, undoLog, contextFor, closing }: Caller,
  name: string,
  args: unknown,
  { signal, progress = () => {} }: CallOptions,
): Promise<ToolResult> {
  const operation = new Operation();
  const isOffered = (tool: string): boolean => registry.has(tool);
  try {
    if (closing) throw new UserError("The server is shutting down. Try again when it is back.");
    const tool = registry.get(name);
    const reply = await tool.run(parseArguments(tool, args), contextFor({ signal, operation, progress }));
    return renderReply(reply, report(operation, undoLog, isOffered));
  } catch (error) {
    const message = error instanceof UserError
      ? withoutDeadEnds(error.message.trimEnd(), isOffered)
      : signal.aborted
      ? "Cancelled."
      : unexpected(name, error);
    // The outcome must not read as part of a quoted passage.
    const failed = (outcome: string): ToolResult =>
      renderError(message + (message.includes("\n") ? "\n" : " ") + outcome);
    const { operationId } = report(operation, undoLog, isOffered);
    if (operationId) {
      // A cancelled call gets no answer, so the log is the only place for its id.
      if (signal.aborted) log(`${name} was cancelled part-way; what it had changed is operation ${operationId}`);
      return failed(`Part of the change was made; undo takes it back with operationId ${operationId}.`);
    }
    if (operation.touched) return failed("The change may have been made: read before you try again.");
    return registry.writes(name) ? failed("Nothing was changed.") : renderError(message);
  }
}

function report(
  { steps, irreversible, notices }: Operation,
  undoLog: UndoLog,
  isOffered: (name: string) => boolean,
): Fields {
  const operationId = steps.length > 0 ? undoLog.add(steps) : undefined;
  if (steps.length > 0 && !operationId) {
    irreversible.add(`The earlier content is larger than the undo log (${formatBytes(UNDO_BYTES)}).`);
  }
  const joined = (sentences: Set<string>): string | undefined => [...sentences].slice(0, 10).join(" ") || undefined;
  const notice = withoutDeadEnds(joined(notices) ?? "", isOffered, { whole: true }) || undefined;
  return { operationId, cannotBeUndone: joined(irreversible), notice };
}

function unexpected(name: string, thrown: unknown): string {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  log(`${name} failed with ${error.name} ${framesOf(error).slice(0, 3).join(" ")}`);
  return `${name} failed because of a fault in this server (${error.name}: ${error.message}).`;
}
