import { UserError } from "../../lib/errors.ts";
import { effectiveName, HIDDEN_PASSWORD, isLabelOn, isPassword, ownedAttributes } from "../api/attributes.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { EXCLUDE_LABEL, isExclusion } from "./exclusion.ts";
import { subtreeOf } from "./lookup.ts";
import { assertNoPasswordTest } from "./queries.ts";
import { assertNotScript, isScriptAttribute, needsScripts } from "./scripts.ts";
import { assertNotShared, isShareAttribute, needsSharing, wouldPublish } from "./sharing.ts";
import { isTemplateRelation, owedToTemplate } from "./templates.ts";
import { assertWritable, isConcealed, isVisible, resolveId, visibleNote } from "./visibility.ts";

type Fields = Pick<Attribute, "type" | "name" | "value">;

/** The relations that a definition such as `#relation:parent="inverse=child"` has Trilium put on each target. */
function inversesOf({ type, name, value }: Fields): Fields[] {
  if (type !== "label" || !effectiveName(name).startsWith("relation:")) return [];
  return value.split(",").filter((part) => /^\s*inverse/i.test(part))
    .map((part) => ({
      type: "relation",
      name: (part.split("=")[1] ?? "").replace(/[^\p{L}\p{N}_:]/gu, ""),
      value: "",
    }));
}

function assertUnguarded({ grant }: TriliumCall, attribute: Fields, subject: string): void {
  const { allowScripts, allowSharing } = grant;
  const inverses = inversesOf(attribute);
  if (isExclusion(attribute)) {
    throw new UserError(`Only the owner can remove or override #${EXCLUDE_LABEL}, in Trilium.`);
  }
  if (inverses.some(isTemplateRelation)) throw new UserError("A template cannot be a relation's inverse.");
  if (!allowScripts && [attribute, ...inverses].some(isScriptAttribute)) {
    throw needsScripts(`${subject} controls scripts`);
  }
  if (!allowSharing && isShareAttribute(attribute)) throw needsSharing(`${subject} controls sharing`);
  if (!grant.trilium.delete && effectiveName(attribute.name) === "versioninglimit") {
    throw new UserError(`${subject} erases revisions. The owner can allow that with DELETING_DISABLED=false.`);
  }
}

/** Without revisions, overwriting a note would be a way to delete its text. */
function assertKeepsRevisions({ grant }: TriliumCall, { type, name, value }: Fields, subject: string): void {
  if (grant.trilium.delete || type !== "label" || effectiveName(name) !== "disableversioning" || value === "false") {
    return;
  }
  throw new UserError(`${subject} stops revisions. The owner can allow that with DELETING_DISABLED=false.`);
}

/** A template passes on all its attributes, and an empty note gets a copy of its content, type and descendants. */
async function assertTemplateUsable(
  call: TriliumCall,
  note: Note,
  template: Note,
  adding: boolean,
  seen: Set<string> = new Set(),
): Promise<void> {
  // Trilium's own templates, for boards and the like, hold nothing of the user's.
  if (template.noteId.startsWith("_template_") || seen.has(template.noteId)) return;
  seen.add(template.noteId);
  const unusable = new UserError(`Note ${[...seen][0]} cannot be used as a template here.`);
  const copied = adding ? (await subtreeOf(call, template)).slice(1) : [];
  if (copied.some(isConcealed)) throw unusable;
  const copiedAttributes = copied.flatMap(ownedAttributes);
  for (const attribute of [...await owedToTemplate(call, note, template.attributes), ...copiedAttributes]) {
    assertUnguarded(call, attribute, "An attribute of the template");
    if (adding) assertKeepsRevisions(call, attribute, "An attribute of the template");
  }
  for (const each of [template, ...copied]) {
    await assertNotScript(call, { ...each, parentNoteIds: [...each.parentNoteIds, note.noteId] });
  }
  if (!adding) return;
  await assertNotScript(call, { ...note, type: template.type, mime: template.mime });
  if (await wouldPublish(call, note)) {
    throw needsSharing(`Note ${note.noteId} is shared, so a copy of the template would be published`);
  }
  // Each copy is filled from its own template in turn.
  for (const { value } of copiedAttributes.filter(isTemplateRelation)) {
    const further = await call.notes.get(value);
    if (!further || value.startsWith("_template_")) continue;
    if (!await isVisible(call, further)) throw unusable;
    await assertTemplateUsable(call, note, further, true, seen);
  }
}

/**
 * The rules are the same for adding and removing: if a guarded attribute could be removed, its note could be edited and
 * the removal undone.
 */
export async function assertMayChange(call: TriliumCall, note: Note, fields: Fields, adding: boolean): Promise<void> {
  // Hiding more is always allowed.
  if (adding && isExclusion(fields) && isLabelOn({ attributes: [fields as Attribute] }, fields.name)) return;
  const subject = `${fields.type === "label" ? "#" : "~"}${fields.name}`;
  assertUnguarded(call, fields, subject);
  if (adding) assertKeepsRevisions(call, fields, subject);
  if (adding && isPassword(fields) && fields.value === HIDDEN_PASSWORD) {
    throw new UserError(`${HIDDEN_PASSWORD} only stands for the value of ${subject}, which is never shown.`);
  }
  if (adding && effectiveName(fields.name) === "sorted") {
    assertNoPasswordTest({ order: [{ key: fields.value.trim(), descending: false }] });
  }
  const { root, writeRoot } = call.grant.trilium;
  // Trilium also writes an inverse when it copies or undeletes a note, where no target can be checked.
  if (adding && inversesOf(fields).length > 0 && resolveId(call, writeRoot) !== root) {
    throw new UserError(
      `${subject} has Trilium change a relation's targets, which may lie outside TRILIUM_WRITE_ROOT.`,
    );
  }
  // A share gives out its notes' labels, though not their relations.
  if (fields.type === "label") return await assertNotShared(call, note);

  const inverses = note.attributes
    .filter(({ name }) => effectiveName(name) === `relation:${effectiveName(fields.name)}`).flatMap(inversesOf);
  if (!adding && inverses.length === 0 && !isTemplateRelation(fields)) return;
  const target = await visibleNote(call, fields.value);
  for (const inverse of inverses) {
    await assertWritable(call, target);
    assertUnguarded(call, inverse, `The inverse of ${subject}`);
    if (isTemplateRelation(inverse)) await assertTemplateUsable(call, target, note, adding);
  }
  if (isTemplateRelation(fields)) await assertTemplateUsable(call, note, target, adding);
}

export async function assertMayReplace(call: TriliumCall, note: Note, old: Fields, next: Fields): Promise<void> {
  await assertMayChange(call, note, old, false);
  if (isPassword(old) && old.name !== next.name) {
    throw new UserError(`#${old.name} holds a password, so it keeps its name.`);
  }
  await assertMayChange(call, note, next, true);
}
