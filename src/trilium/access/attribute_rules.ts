import { quote, UserError } from "../../lib/errors.ts";
import { isLabelOn, ownedAttributes } from "../api/attributes.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { Session } from "../session.ts";
import { subtreeOf } from "./lookup.ts";
import { assertNotScript, effectiveName, isScriptAttribute, needsScripts } from "./scripts.ts";
import { isShareAttribute, needsSharing, wouldPublish } from "./sharing.ts";
import { isTemplateRelation, owedToTemplate } from "./templates.ts";
import { assertWritable, EXCLUDE_LABEL, isConcealed, isVisible, resolveId, visibleNote } from "./visibility.ts";

type Fields = Pick<Attribute, "type" | "name" | "value">;

/** Trilium would turn any other character into `_`, and its search would then miss the attribute. */
export function checkName(name: string): void {
  if (!/^[\p{L}\p{N}_:]+$/u.test(name)) {
    throw new UserError(`${quote(name)} is not an attribute name: use letters, digits, _ and : only.`);
  }
}

export function isExclusion({ type, name }: Fields): boolean {
  return type === "label" && effectiveName(name) === EXCLUDE_LABEL.toLowerCase();
}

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

function assertUnguarded({ connection }: Session, attribute: Fields, subject: string): void {
  const { allowScripts, allowSharing } = connection.settings;
  const inverses = inversesOf(attribute);
  if (isExclusion(attribute)) {
    throw new UserError(`Only the owner can remove or override #${EXCLUDE_LABEL}, in Trilium.`);
  }
  if (inverses.some(isTemplateRelation)) throw new UserError("A template cannot be a relation's inverse.");
  if (!allowScripts && [attribute, ...inverses].some(isScriptAttribute)) {
    throw needsScripts(`${subject} controls scripts`);
  }
  if (!allowSharing && isShareAttribute(attribute)) throw needsSharing(`${subject} controls sharing`);
  if (!connection.rights.delete && effectiveName(attribute.name) === "versioninglimit") {
    throw new UserError(`${subject} erases revisions. The owner can allow that with DELETING_DISABLED=false.`);
  }
}

/** A template passes on all its attributes, and an empty note gets a copy of its content, type and descendants. */
async function assertTemplateUsable(
  session: Session,
  note: Note,
  template: Note,
  adding: boolean,
  seen: Set<string> = new Set(),
): Promise<void> {
  // Trilium's own templates, for boards and the like, hold nothing of the user's.
  if (template.noteId.startsWith("_template_") || seen.has(template.noteId)) return;
  seen.add(template.noteId);
  const unusable = new UserError(`Note ${[...seen][0]} cannot be used as a template here.`);
  const copied = adding ? (await subtreeOf(session, template)).slice(1) : [];
  if (copied.some(isConcealed)) throw unusable;
  const copiedAttributes = copied.flatMap(ownedAttributes);
  for (const attribute of [...await owedToTemplate(session, note, template.attributes), ...copiedAttributes]) {
    assertUnguarded(session, attribute, "An attribute of the template");
  }
  for (const each of [template, ...copied]) {
    await assertNotScript(session, { ...each, parentNoteIds: [...each.parentNoteIds, note.noteId] });
  }
  if (!adding) return;
  await assertNotScript(session, { ...note, type: template.type, mime: template.mime });
  if (await wouldPublish(session, note)) {
    throw needsSharing(`Note ${note.noteId} is shared, so a copy of the template would be published`);
  }
  // Each copy is filled from its own template in turn.
  for (const { value } of copiedAttributes.filter(isTemplateRelation)) {
    const further = await session.lookup(value);
    if (!further || value.startsWith("_template_")) continue;
    if (!await isVisible(session, further)) throw unusable;
    await assertTemplateUsable(session, note, further, true, seen);
  }
}

/**
 * The rules are the same for adding and removing: if a guarded attribute could be removed, its note could be edited and
 * the removal undone.
 */
export async function assertMayChange(session: Session, note: Note, attribute: Fields, adding: boolean): Promise<void> {
  // Hiding more is always allowed.
  if (adding && isExclusion(attribute) && isLabelOn({ attributes: [attribute as Attribute] }, attribute.name)) return;
  const subject = `${attribute.type === "label" ? "#" : "~"}${attribute.name}`;
  assertUnguarded(session, attribute, subject);
  const { root, writeRoot } = session.connection;
  // Trilium also writes an inverse when it copies or undeletes a note, where no target can be checked.
  if (adding && inversesOf(attribute).length > 0 && resolveId(session, writeRoot) !== root) {
    throw new UserError(
      `${subject} has Trilium change a relation's targets, which may lie outside TRILIUM_WRITE_ROOT.`,
    );
  }
  if (attribute.type === "label") return;

  const inverses = note.attributes
    .filter(({ name }) => effectiveName(name) === `relation:${effectiveName(attribute.name)}`).flatMap(inversesOf);
  if (!adding && inverses.length === 0 && !isTemplateRelation(attribute)) return;
  const target = await visibleNote(session, attribute.value);
  for (const inverse of inverses) {
    await assertWritable(session, target);
    assertUnguarded(session, inverse, `The inverse of ${subject}`);
    if (isTemplateRelation(inverse)) await assertTemplateUsable(session, target, note, adding);
  }
  if (isTemplateRelation(attribute)) await assertTemplateUsable(session, note, target, adding);
}
