import * as access from "../access/mod.ts";
import { ownedAttributes } from "../api/attributes.ts";
import { listInSlices } from "../api/query/slices.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { sendUnrecorded } from "../changes/apply.ts";

// When Trilium copies a subtree, as for a template, it goes on counting each relation between the copies for the original
// target until it restarts. Deleting that original then deletes the copies' relation too, and no undeletion brings it back.

export interface Incoming {
  /** The relations and links from other notes to those that are about to be deleted. */
  relations: Attribute[];
  /** Call it after the deletion. It puts back the relations between other notes that Trilium has deleted by mistake. */
  mendOthers(): Promise<void>;
}

/** Also those of notes that the caller may not see, since a deletion removes them all the same. */
async function allRelations(call: TriliumCall): Promise<Attribute[]> {
  const request = { search: "# note.ownedRelationCountIncludingLinks > 0", includeArchivedNotes: true };
  return (await listInSlices(call.etapi, request)).flatMap(ownedAttributes).filter(({ type }) => type === "relation");
}

/** `gone` starts with the top of the subtree. */
export async function incomingRelations(call: TriliumCall, gone: Note[]): Promise<Incoming> {
  const ids = new Set(gone.map(({ noteId }) => noteId));
  const targetsOfMoreThan = async (count: number): Promise<string[]> =>
    (await access.findAll(call, `# note.targetRelationCountIncludingLinks > ${count}`, gone[0]!.noteId))
      .map(({ noteId }) => noteId).filter((id) => ids.has(id));
  // This search covers only the subtree, and mostly saves the one for all relations.
  const targetIds = await targetsOfMoreThan(0);
  const all = targetIds.length === 0 ? [] : await allRelations(call);
  const byTarget = Map.groupBy(all, ({ value }) => value);
  let isMiscounted = false;
  for (const [count, group] of Map.groupBy(targetIds, (id) => byTarget.get(id)?.length ?? 0)) {
    isMiscounted ||= count === 0 || !new Set(group).isDisjointFrom(new Set(await targetsOfMoreThan(count)));
  }
  const outside = all.filter(({ noteId }) => !ids.has(noteId));
  return {
    relations: outside.filter(({ value }) => ids.has(value)),
    async mendOthers() {
      if (!isMiscounted) return;
      const remaining = new Set((await allRelations(call)).map(({ attributeId }) => attributeId));
      for (const { attributeId, noteId, type, name, value, isInheritable, position } of outside) {
        if (ids.has(value) || remaining.has(attributeId) || !await call.notes.get(value)) continue;
        const fields = { attributeId, noteId, type, name, value, isInheritable, position };
        await sendUnrecorded(call, (writer) => writer.postAttribute(fields));
      }
    },
  };
}
