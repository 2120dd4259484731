import type { TriliumCall } from "../backend.ts";
import { sendUnrecorded } from "../changes/apply.ts";

// Trilium gives every new attachment the same position, and lists those of one position by age. So one that comes back
// with its old position is not yet back in its old place.

export async function attachmentOrder({ etapi }: TriliumCall, ownerId: string): Promise<string[]> {
  return (await etapi.attachments(ownerId)).map(({ attachmentId }) => attachmentId);
}

/** Gives one attachment the place that it had in `order`. The others keep their order, but may get higher positions. */
export async function restorePlace(
  call: TriliumCall,
  ownerId: string,
  id: string,
  order: string[] = [],
): Promise<void> {
  if (order.length < 2) return;
  const attachments = await call.etapi.attachments(ownerId);
  const at = attachments.findIndex(({ attachmentId }) => attachmentId === id);
  const others = attachments.toSpliced(at, 1);
  const leaders = order.slice(0, order.indexOf(id));
  const wanted = others.findLastIndex(({ attachmentId }) => leaders.includes(attachmentId)) + 1;
  if (at < 0 || at === wanted) return;
  let lowest = -Infinity;
  for (const { attachmentId, position = 0 } of others.toSpliced(wanted, 0, attachments[at]!)) {
    if (position < lowest) {
      await sendUnrecorded(call, (writer) => writer.patchAttachment(attachmentId, { position: lowest }));
    }
    lowest = Math.max(lowest, position) + 1;
  }
}
