// The notes and pages of one round: how they start, how a generator picks among them, and what is compared.
import { isDeepStrictEqual } from "node:util";
import { ALL_BYTES, PNG } from "../support/notebook.ts";
import { snapshot } from "../support/snapshot.ts";

export const WORDS = ["tea", "oolong", "kettle", "spring", "water", "leaf", "cup", "grün", "茶"];
export const PAGES = ["Index", "Teas", "Teas/Green", "Log", "New page", "Archive/Old"];
export const DAYS = ["2031-03-01", "2031-03-02"];

/** Fills a new folder. Gives its id, and those of the journal's days. */
export async function plant({ trilium }, sb) {
  const { note, label, relation, etapi } = trilium;
  const box = await trilium.sandbox();
  const teas = await note(box, "Teas", "<p>All about tea.</p>");
  const shops = await note(box, "Shops", "<ul><li>tea</li><li>cup</li></ul>");
  const green = await note(teas, "Green", "<h2>Water</h2><p>Soft <b>spring</b> water.</p><h2>Leaf</h2><p>One cup.</p>");
  const link = `<a class="reference-link" href="#root/${green}">Green</a>`;
  const black = await note(teas, "Black", `<h2>Kettle</h2><p>A hot&nbsp;kettle, unlike ${link}.</p>`);
  const corner = await note(shops, "Corner shop", "<p>Sells oolong.</p>");
  await note(teas, "Empty");
  await note(box, "brew.py", "\ufeff# tea\r\nwater = 80\r\n", { type: "code", mime: "text/x-python" });
  await note(box, "Plain", "## Cup\n\nA leaf of tea.\n", { type: "code", mime: "text/x-markdown" });
  await note(shops, "Prices", ALL_BYTES, { type: "file", mime: "application/octet-stream" });
  await etapi("POST", "branches", { noteId: green, parentNoteId: shops, prefix: "Sold" });
  await label(teas, "kind", "tea", true);
  await label(green, "year", "2020");
  await label(black, "year", "2021");
  await label(corner, "relation:sells", "multi,inverse=soldBy");
  await relation(corner, "sells", black);
  await relation(green, "see", black);
  const attach = async (title, role, mime, bytes) => {
    const { attachmentId } = await etapi("POST", "attachments", { ownerId: corner, title, role, mime, content: "" });
    await etapi("PUT", `attachments/${attachmentId}/content`, bytes);
    return attachmentId;
  };
  const image = `api/attachments/${await attach("front.png", "image", "image/png", PNG)}/image/front.png`;
  const menu = `#root/${corner}?viewMode=attachments&amp;attachmentId=${await attach(
    "menu.txt",
    "file",
    "text/plain",
    "tea\ncup\n",
  )}`;
  const html =
    `<p>Sells oolong.</p><p><img src="${image}"></p><p><a class="reference-link" href="${menu}">menu.txt</a></p>`;
  await etapi("PUT", `notes/${corner}/content`, html);

  const days = [];
  for (const day of DAYS) {
    days.push((await etapi("GET", `calendar/days/${day}`)).noteId);
    await etapi("PUT", `notes/${days.at(-1)}/content`, days.length === 1 ? "<p>Bought tea.</p>" : "");
  }
  for (const path of await sb.paths()) await sb.remove(path);
  await sb.seed({
    "Index": `# Index\n\n[[${sb.prefix}Teas]] and [[${sb.prefix}Teas/Green|green tea]]\n`,
    "Teas": `---\ntags: tea\n---\nA cup of [[${sb.prefix}Teas/Green]].\n`,
    "Teas/Green": "\ufeffSoft water.\r\nOne leaf.\r\n",
  });
  return { box, days };
}

/** All that an undo must bring back. */
export async function stateOf(t, sb, { box, days }) {
  const notes = {};
  for (const top of [box, ...days]) Object.assign(notes, await snapshot(t, top));
  for (const [noteId, note] of Object.entries(notes)) {
    const { parentBranchIds, utcDateCreated } = await t.meta(noteId);
    const branches = await Promise.all(
      parentBranchIds.toSorted().map((id) => t.trilium.etapi("GET", `branches/${id}`)),
    );
    note.created = utcDateCreated;
    note.places = branches.map(({ prefix, isExpanded }) => [prefix ?? "", isExpanded].join());
    // Among attachments of one position Trilium keeps no order, and lists them as SQLite happens to find them.
    note.attachmentFields = (await t.attachments(noteId))
      .map(({ position, title, role, mime }) => [position, title, role, mime].join()).sort();
  }
  const pages = {};
  for (const path of await sb.paths()) pages[path] = await sb.get(path);
  return { notes, pages };
}

/** A line for each note, field or page in which two states differ. */
export function differences(was, is, path = "") {
  if (isDeepStrictEqual(was, is)) return [];
  const hasFields = (value) => value?.constructor === Object;
  if (!hasFields(was) || !hasFields(is)) return [`${path} was ${JSON.stringify(was)}, is ${JSON.stringify(is)}`];
  return Object.keys({ ...was, ...is }).flatMap((key) => differences(was[key], is[key], `${path}/${key}`));
}

/** What generators choose from. A picker gives undefined where it finds nothing that fits. */
export function pickers(t, sb, { box }, random) {
  /** Walks down from the box, so that the choice does not depend on the ids that Trilium made up. */
  async function note(fits = () => true) {
    for (let tries = 0; tries < 6; tries++) {
      let at = await t.meta(box);
      do {
        if (at.childNoteIds.length === 0) break;
        at = await t.meta(random.pick(at.childNoteIds));
      } while (random.chance(0.7));
      if (at.noteId !== box && await fits(at)) return at;
    }
  }
  const owned = ({ noteId, attributes }) =>
    attributes.filter((each) => each.noteId === noteId && !each.name.endsWith("Link"));
  /** One of the things that `listOf` gives for some note. */
  async function part(listOf) {
    let list = [];
    await note(async (each) => (list = await listOf(each)).length > 0);
    return random.pick(list);
  }
  return {
    note,
    id: async () => (await note())?.noteId,
    parentId: async () => random.chance(0.25) ? box : (await note())?.noteId,
    textNote: () => note(({ type }) => type === "text" || type === "code"),
    attribute: () => part(owned),
    branchId: () => part(({ parentBranchIds }) => parentBranchIds),
    attachment: () => part(({ noteId }) => t.attachments(noteId)),
    revision: () => part(({ noteId }) => t.trilium.etapi("GET", `notes/${noteId}/revisions`).catch(() => [])),
    wordIn: (text = "") => random.pick(WORDS.filter((word) => text.includes(word))),
    content: t.content,
    page: async () => random.pick(await sb.paths())?.replace(/\.md$/, ""),
    pageText: (page) => sb.get(`${page}.md`),
  };
}
