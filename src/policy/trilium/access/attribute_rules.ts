import { quote, UserError } from "../../../core/errors.ts";
import { isLabelOn } from "../../../trilium/attributes.ts";
import { isSystemId } from "../../../trilium/ids.ts";
import type { Attribute, Note } from "../../../trilium/types.ts";
import type { Session } from "../session.ts";
import { subtreeOf } from "./lookup.ts";
import { assertNotScript, effectiveName, isScriptAttribute, needsScripts } from "./scripts.ts";
import { isShareAttribute, needsSharing, wouldPublish } from "./sharing.ts";
import { assertWritable, EXCLUDE_LABEL, isConcealed, visibleNote } from "./visibility.ts";

type Fields = Pick<Attribute, "type" | "name" | "value">;

/** Trilium would turn any other character into `_`, and its search would then miss the attribute. */
export function checkName(name: string): void {
  if (!/^[\p{L}\p{N}_:]+$/u.test(name)) {
    throw new UserError(`${quote(name)} is not an attribute name: use letters, digits, _ and : only.`);
  }
}

function isExclusion({ type, name }: Fields): boolean {
  return type === "label" && effectiveName(name) === EXCLUDE_LABEL.toLowerCase();
}

export function isTemplateRelation({ type, name }: Fields): boolean {
  return type === "relation" && ["template", "inherit"].includes(effectiveName(name));
}

/** The relation that a definition such as `#relation:parent="inverse=child"` has Trilium put on each target. */
function inverseOf({ type, name, value }: Fields): Fields | undefined {
  const inverse = type === "label" && effectiveName(name).startsWith("relation:") && /inverse\s*=([^,]*)/i.exec(value);
  return inverse ? { type: "relation", name: inverse[1]!.replace(/[^\p{L}\p{N}_:]/gu, ""), value: "" } : undefined;
}

function assertUnguarded({ connection }: Session, attribute: Fields, subject: string): void {
  const { allowScripts, allowSharing } = connection.settings;
  const inverse = inverseOf(attribute);
  if (isExclusion(attribute)) {
    throw new UserError(`Only the owner can remove or override #${EXCLUDE_LABEL}, in Trilium.`);
  }
  if (inverse && isTemplateRelation(inverse)) throw new UserError("A template cannot be a relation's inverse.");
  if (!allowScripts && (isScriptAttribute(attribute) || (inverse && isScriptAttribute(inverse)))) {
    throw needsScripts(`${subject} controls scripts`);
  }
  if (!allowSharing && isShareAttribute(attribute)) throw needsSharing(`${subject} controls sharing`);
  if (!connection.rights.delete && effectiveName(attribute.name) === "versioninglimit") {
    throw new UserError(`${subject} erases revisions. The owner can allow that with DELETING_DISABLED=false.`);
  }
}

/** A template passes on all its attributes, and an empty note gets a copy of its content and descendants. */
async function assertTemplateUsable(session: Session, note: Note, template: Note, adding: boolean): Promise<void> {
  // Trilium's own templates, for boards and the like, hold nothing of the user's.
  if (isSystemId(template.noteId) && template.noteId.startsWith("_template_")) return;
  const brought = adding ? await subtreeOf(session, template) : [template];
  if (brought.some(isConcealed)) throw new UserError(`Note ${template.noteId} cannot be used as a template here.`);
  for (const each of brought) {
    for (const attribute of each.attributes) assertUnguarded(session, attribute, "An attribute of the template");
    await assertNotScript(session, { ...each, parentNoteIds: [...each.parentNoteIds, note.noteId] });
  }
  if (adding && await wouldPublish(session, note)) {
    throw needsSharing(`Note ${note.noteId} is shared, so a copy of the template would be published`);
  }
}

/**
 * The rules are the same for adding and removing: if a guarded attribute could be removed, its note could be edited and
 * the removal undone.
 */
export async function assertMayChange(session: Session, note: Note, attribute: Fields, adding: boolean): Promise<void> {
  // Hiding more is always allowed.
  if (adding && isExclusion(attribute) && isLabelOn({ attributes: [attribute as Attribute] }, attribute.name)) return;
  assertUnguarded(session, attribute, `${attribute.type === "label" ? "#" : "~"}${attribute.name}`);
  if (attribute.type === "label") return;

  const hasInverse = note.attributes.some((definition) =>
    definition.name.toLowerCase() === `relation:${attribute.name.toLowerCase()}` && inverseOf(definition)
  );
  if (!adding && !hasInverse && !isTemplateRelation(attribute)) return;
  const target = await visibleNote(session, attribute.value);
  if (hasInverse) await assertWritable(session, target);
  if (isTemplateRelation(attribute)) await assertTemplateUsable(session, note, target, adding);
}

/** Whether adding this hides its note, after which nothing about the note can be undone. */
export function hidesNote(attribute: Fields): boolean {
  return isExclusion(attribute);
}
