import type { ChangeRecord } from "../journal/change.ts";
import type { Operation } from "../journal/operation.ts";
import { UnconfirmedError, UserError } from "../lib/errors.ts";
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
    Object.assign(operation.purpose, { tool: name, deletes: tool.access === "delete" });
    const reply = await operation.run(() => runTool(tool, args, context, { writes: registry.writes(name) }));
    return renderReply(reply, extraFields(registry, context));
  } catch (error) {
    const message = error instanceof UserError
      ? registry.withoutDeadEnds(error.message.trimEnd())
      : cancelled.aborted
      ? "Cancelled."
      : reportFault(name, error);
    const outcome = outcomeOf(operation, error) ?? (registry.writes(name) ? "Nothing was changed." : "");
    // A cancelled call gets no answer, so the log says where its changes are.
    if (cancelled.aborted && operation.records.length > 0) log(`${name} was cancelled part-way: see ${operation.id}`);
    // The outcome must not read as part of a quoted passage.
    return renderError(outcome ? message + (message.includes("\n") ? "\n" : " ") + outcome : message);
  }
}

/** What a call that failed has changed, if anything. */
function outcomeOf({ id, records }: Operation, error: unknown): string | undefined {
  const reversible = records.filter(({ change }) => !change.irreversible);
  const advice = `undo takes it back with operationId ${id}.`;
  if (reversible.some(({ state }) => state === "applied")) return `Part of the change was made; ${advice}`;
  if (!records.some(({ state }) => state === "sent")) {
    return records.length > 0 ? `Nothing else was changed. ${joined(reasonsOf(records))}` : undefined;
  }
  if (error instanceof UnconfirmedError && error.lookedAbsent) {
    return `A look afterwards showed that the change was not made.${
      reversible.length > 0 ? ` Should it arrive late, ${advice}` : ""
    }`;
  }
  return `The change may have been made: read before you try again.${
    reversible.length > 0 ? ` If it was, ${advice}` : ""
  }`;
}

const reasonsOf = (records: ChangeRecord[]): Set<string> =>
  new Set(records.flatMap(({ change }) => change.irreversible ?? []));
const joined = (sentences: Set<string>): string => [...sentences].slice(0, 10).join(" ");

/** The fields that the wrapper adds to a reply. */
function extraFields(registry: Registry, { operation: { id, records }, notices }: ToolContext): Fields {
  return {
    operationId: records.some(({ change }) => !change.irreversible) ? id : undefined,
    cannotBeUndone: joined(reasonsOf(records)) || undefined,
    notice: registry.withoutDeadEnds(joined(notices), { keepFirst: false }) || undefined,
  };
}

function reportFault(name: string, thrown: unknown): string {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  log(`${name} failed with ${error.name} ${framesOf(error).slice(0, 3).join(" ")}`);
  return `${name} failed because of a fault in this server (${error.name}: ${error.message}).`;
}
