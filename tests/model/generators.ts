// Random arguments for every tool that writes. A call may be refused, as an assistant's may; that must change nothing.
import { ALL_BYTES, PNG } from "../support/notebook.ts";
import { DAYS, PAGES, WORDS } from "./world.ts";

const CALENDAR = "It only creates a journal note, which stays, and says so.";

/** The writing tools that have no generator, and why. */
export const LEFT_OUT = {
  create_backup: "It changes no note, and leaves a file on the server.",
  get_day_note: CALENDAR,
  get_week_note: CALENDAR,
  get_month_note: CALENDAR,
  get_year_note: CALENDAR,
  get_inbox_note: CALENDAR,
};

/** The files of FILES_DIR. */
export const FILES = {
  "vault/Brewing.md": "---\ntags: [tea]\n---\nSee [[Kettles]].\n\n![pot](pot.png)\n",
  "vault/gear/Kettles.md": "## Water\n\nBack to [[Brewing]].\n",
  "vault/pot.png": PNG,
};

/**
 * By tool name. Each gives arguments, or undefined where the notebook has nothing to use the tool on. `past` holds this
 * round's operation ids and deleted notes, and `call` reaches the server that will get the arguments.
 */
export function generators({ random, pick, box, past, siteUrl, call }) {
  const word = () => random.pick(WORDS);
  const words = () => random.many(1, 4, word).join(" ");
  const maybe = (value, probability = 0.3) => random.chance(probability) ? value : undefined;
  const heading = () => random.pick(["Water", "Leaf", "Kettle"]);
  const block = () =>
    random.pick([
      words,
      words,
      () => `## ${heading()}\n\n${words()}`,
      () => `- ${words()}\n- [ ] ${words()}`,
      () => `| a | b |\n| - | - |\n| ${word()} | **${word()}** |`,
    ])();
  const text = () => random.many(1, 3, block).join("\n\n");
  const image = `![dot](data:image/png;base64,${PNG.toBase64()})`;
  const markdown = async () =>
    [text(), random.chance(0.2) && `[${word()}](#root/${await pick.id()})`, maybe(image, 0.08)].filter(Boolean)
      .join("\n\n");
  async function ids(max) {
    const chosen = new Set();
    for (let left = random.int(1, max); left > 0; left--) chosen.add(await pick.id());
    return [...chosen];
  }
  const labelName = () => random.pick(["year", "kind", "rating"]);
  const attribute = async () =>
    random.chance(0.7)
      ? { type: "label", name: labelName(), value: maybe(word(), 0.8), isInheritable: maybe(true, 0.2) }
      : { type: "relation", name: random.pick(["see", "see", "sells", "template"]), value: await pick.id() };
  const placement = () => ({
    prefix: maybe(word(), 0.5),
    notePosition: maybe(random.int(0, 50), 0.5),
    isExpanded: maybe(true),
  });
  const binary = () => ({ content: ALL_BYTES.slice(random.int(0, 200)).toBase64(), encoding: "base64" });
  /** A generator for a tool that needs something to work on. */
  const on = (picker, make) => async () => {
    const found = await picker();
    return found && await make(found);
  };
  const wordOf = async (noteId) => pick.wordIn(await pick.content(noteId)) ?? word();

  return {
    create_note: async () => ({
      parentNoteId: await pick.parentId(),
      title: words(),
      ...random.pick([
        { content: await markdown() },
        { content: await markdown(), attributes: [await attribute()] },
        { content: "" },
        { content: text(), noteType: "code", mime: "text/x-markdown" },
        { ...binary(), noteType: "file", mime: "application/octet-stream" },
      ]),
      ...maybe(placement()),
    }),
    edit_note: on(pick.textNote, async ({ noteId }) => ({
      noteId,
      edits: [{ find: await wordOf(noteId), replace: maybe(words(), 0.9) ?? "", all: true }],
    })),
    write_note: on(pick.textNote, async ({ noteId, blobId }) => ({
      noteId,
      content: await markdown(),
      expectedHash: blobId,
      section: maybe(heading(), 0.15),
    })),
    append_to_note: on(pick.textNote, async ({ noteId }) => ({ noteId, content: await markdown() })),
    append_to_journal: () => ({ content: text(), date: random.pick(DAYS), section: maybe(heading()) }),
    update_note_content: on(pick.note, ({ noteId, type, blobId }) => ({
      noteId,
      expectedHash: maybe(blobId, 0.5),
      ...type === "file" ? binary() : { content: `<p>${words()}</p>` },
    })),
    search_and_replace_note: on(pick.textNote, async ({ noteId, blobId }) => ({
      noteId,
      searchPattern: await wordOf(noteId),
      replacePattern: `$0 ${word()}`,
      expectedHash: blobId,
    })),
    async replace_in_notes() {
      const args = { find: word(), replace: word(), ancestorNoteId: box };
      const previewId = (await call("replace_in_notes", args)).fields?.previewId;
      return previewId && { ...args, previewId };
    },
    update_note_metadata: on(pick.note, ({ noteId, type }) => ({
      noteId,
      ...random.pick([
        { title: words() },
        { title: words(), dateCreated: `2020-01-1${random.int(0, 9)} 10:00:00.000+0000` },
        type === "text" ? { noteType: "code", mime: "text/x-markdown" } : { noteType: "text" },
      ]),
    })),
    create_note_revision: on(pick.id, (noteId) => ({ noteId })),
    restore_revision: on(pick.revision, ({ revisionId }) => ({ revisionId })),
    clip_url: async () => ({ url: siteUrl, parentNoteId: await pick.parentId() }),
    import_files: async () => ({ path: "vault", parentNoteId: await pick.parentId() }),

    delete_note: on(pick.id, (noteId) => ({ noteId })),
    undelete_note: on(() => past.deletedIds.pop(), (noteId) => ({ noteId })),
    merge_notes: on(pick.textNote, async ({ noteId }) => ({ noteIds: await ids(2), intoNoteId: noteId })),
    split_note: on(
      () => pick.note(async ({ noteId, type }) => type === "text" && (await pick.content(noteId)).includes("<h2")),
      ({ noteId }) => ({ noteId }),
    ),
    move_notes: async () => ({
      parentNoteId: await pick.parentId(),
      ...random.chance(0.15)
        ? { sortBy: random.pick(["title", "title desc"]) }
        : { noteIds: await ids(3), position: maybe(random.int(1, 3), 0.6), keepOriginal: maybe(true, 0.2) },
    }),
    create_branch: async () => ({ noteId: await pick.id(), parentNoteId: await pick.parentId(), ...placement() }),
    update_branch: on(pick.branchId, (branchId) => ({ branchId, ...placement() })),
    delete_branch: on(pick.branchId, (branchId) => ({ branchId })),
    refresh_note_order: async () => ({ parentNoteId: await pick.parentId() }),

    set_attributes: async () => ({
      noteIds: await ids(3),
      attributes: [await attribute()],
      mode: random.pick(["add", "set"]),
    }),
    remove_attributes: on(pick.attribute, async ({ noteId, type, name }) => ({
      noteIds: [...new Set([noteId, ...await ids(2)])],
      attributes: [{ type, name }],
    })),
    rename_attribute: on(pick.attribute, ({ type, name }) => ({
      type,
      name,
      newName: type === "label" ? labelName() : random.pick(["see", "likes"]),
      ancestorNoteId: box,
    })),
    create_attribute: async () => ({ noteId: await pick.id(), ...await attribute() }),
    update_attribute: on(pick.attribute, async ({ attributeId, type }) => ({
      attributeId,
      value: type === "label" ? word() : await pick.id(),
      isInheritable: maybe(true, 0.2),
    })),
    delete_attribute: on(pick.attribute, ({ attributeId }) => ({ attributeId })),

    create_attachment: on(pick.id, (ownerId) => ({
      ownerId,
      ...random.pick([
        { title: `${word()}.txt`, content: text() },
        { title: `${word()}.bin`, ...binary() },
        { title: `${word()}.png`, content: PNG.toBase64(), encoding: "base64" },
      ]),
    })),
    update_attachment_metadata: on(pick.attachment, ({ attachmentId }) => ({
      attachmentId,
      title: words(),
      position: maybe(random.int(1, 50)),
    })),
    update_attachment_content: on(pick.attachment, ({ attachmentId, mime }) => ({
      attachmentId,
      ...mime.startsWith("text/")
        ? { attachmentContent: text() }
        : { attachmentContent: binary().content, encoding: "base64" },
    })),
    delete_attachment: on(pick.attachment, ({ attachmentId }) => ({ attachmentId })),

    sb_write_page: () => ({ page: random.pick(PAGES), content: `${text()}\n\n[[${random.pick(PAGES)}]]\n` }),
    sb_append_to_page: () => ({ page: random.pick(PAGES), content: text() }),
    sb_replace_in_page: on(pick.page, async (page) => ({
      page,
      find: pick.wordIn(await pick.pageText(page)) ?? word(),
      replace: words(),
      all: true,
    })),
    sb_move_page: on(pick.page, (page) => ({ page, to: random.pick(PAGES) })),
    sb_delete_page: on(pick.page, (page) => ({ page })),

    undo: on(() => random.pick(past.operationIds.slice(-8)), (operationId) => ({ operationId })),
  };
}

/** How many turns a tool gets in each pass over the registry, where that is not one. The notebook should not run empty. */
export const TURNS = { create_note: 4, undo: 4, append_to_note: 2, edit_note: 2, move_notes: 2, create_attachment: 2 };
