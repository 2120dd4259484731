import { UserError } from "../lib/errors.ts";
import { formatBytes, UNDO_BYTES } from "../lib/limits.ts";
import { framesOf, log } from "../lib/log.ts";
import { runTool } from "./arguments.ts";
import type { Fields, ToolContext } from "./define.ts";
import type { Registry } from "./registry.ts";
import { renderError, renderReply, type ToolResult } from "./render.ts";

/** Every tool call goes through here: allow, validate, run, record for undo, and word the outcome. Never rejects. */
export async function callTool(
  registry: Registry,
  name: string,
  args: unknown,
  context: ToolContext,
): Promise<ToolResult> {
  const { operation, cancelled } = context;
  try {
    const tool = registry.get(name);
    const reply = await runTool(tool, args, context, { writes: registry.writes(name) });
    return renderReply(reply, finish(registry, context));
  } catch (error) {
    const message = error instanceof UserError
      ? registry.withoutDeadEnds(error.message.trimEnd())
      : cancelled.aborted
      ? "Cancelled."
      : reportFault(name, error);
    // The outcome must not read as part of a quoted passage.
    const failed = (outcome: string): ToolResult =>
      renderError(message + (message.includes("\n") ? "\n" : " ") + outcome);
    const { operationId } = finish(registry, context);
    if (operationId) {
      // A cancelled call gets no answer, so the log is the only place for its id.
      if (cancelled.aborted) log(`${name} was cancelled part-way; what it had changed is operation ${operationId}`);
      return failed(`Part of the change was made; undo takes it back with operationId ${operationId}.`);
    }
    if (operation.isInDoubt || operation.records.length > 0) {
      return failed("The change may have been made: read before you try again.");
    }
    return registry.writes(name) ? failed("Nothing was changed.") : renderError(message);
  }
}

/** Hands the call's changes to the journal, and returns the fields that the wrapper adds to a reply. */
function finish(registry: Registry, { grant, journal, operation, notices }: ToolContext): Fields {
  const reversible = operation.records.filter(({ change }) => !change.irreversible);
  const reasons = new Set(operation.records.flatMap(({ change }) => change.irreversible ?? []));
  const operationId = reversible.length > 0 ? journal.add(grant, reversible) : undefined;
  if (reversible.length > 0 && !operationId) {
    reasons.add(`The earlier content is larger than the undo log (${formatBytes(UNDO_BYTES)}).`);
  }
  const joined = (sentences: Set<string>): string => [...sentences].slice(0, 10).join(" ");
  const notice = registry.withoutDeadEnds(joined(notices), { keepFirst: false });
  return { operationId, cannotBeUndone: joined(reasons) || undefined, notice: notice || undefined };
}

function reportFault(name: string, thrown: unknown): string {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  log(`${name} failed with ${error.name} ${framesOf(error).slice(0, 3).join(" ")}`);
  return `${name} failed because of a fault in this server (${error.name}: ${error.message}).`;
}
