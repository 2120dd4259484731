import { bindCall } from "./call.ts";
import { type History, type JournalCall, listOperations, showOperation } from "./history.ts";
import { undoOperation } from "./undo.ts";

export function historyFor(call: JournalCall): History {
  return bindCall(call, { list: listOperations, show: showOperation, undo: undoOperation });
}
