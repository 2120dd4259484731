import { z } from "zod";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool, type Tool } from "../define.ts";
import { backlinkList, deadLinkList, listed, nameOf } from "../shared/links.ts";
import { AttributeName, attributeOf, AttributeType, NoteId, Offset } from "../shared/params.ts";

const DryRun = z.boolean().optional();

export const checkLinks = defineTool({
  name: "check_links",
  access: "read",
  compact: true,
  description: "List dead links, includes and images, and notes that nothing links to.",
  input: { ancestorNoteId: NoteId.optional(), offset: Offset },
  async run({ ancestorNoteId = "root", offset }, { trilium }) {
    const { checked, broken, unlinked, passedOver } = await trilium.checkLinks(ancestorNoteId);
    const entries = [
      ...broken.map((note) => ({ heading: "Dead links in:", line: `${nameOf(note)}: ${deadLinkList(note.dead)}` })),
      ...unlinked.map((note) => ({ heading: "Nothing links to:", line: nameOf(note) })),
    ];
    const lines = entries.map(({ heading, line }, index) =>
      index === (offset ?? 0) || heading !== entries[index - 1]?.heading ? `${heading}\n${line}` : line
    );
    const { results, nextOffset } = pageOfList(lines, { offset });
    const deadLinks = broken.reduce((sum, { dead }) => sum + dead.length, 0);
    const notListed = passedOver > 0
      ? `${passedOver} that need no link, such as folders, clones, journal notes and items of collections`
      : undefined;
    return {
      fields: { checked, deadLinks, unlinked: unlinked.length, notListed, nextOffset },
      text: results.join("\n") || undefined,
    };
  },
});

export const ORGANISING_TOOLS: Tool[] = [
  defineTool({
    name: "merge_notes",
    access: "delete",
    compact: true,
    description:
      "Append notes to another with their attachments, children and attributes, repoint links to them, and delete them.",
    input: { noteIds: z.array(NoteId).min(1).max(100), intoNoteId: NoteId, dryRun: DryRun },
    async run(request, { trilium }) {
      const { merged, attachments, children, attributes, ...lists } = await trilium.mergeNotes(request);
      return {
        fields: {
          dryRun: request.dryRun || undefined,
          merged,
          attachments: attachments || undefined,
          children: children || undefined,
          attributes: attributes || undefined,
          attributesNotTaken: listed(lists.attributesLeft, " "),
          repointed: backlinkList(lists.repointed),
          brokenLinksIn: backlinkList(lists.notRepointed),
        },
      };
    },
  }),
  defineTool({
    name: "split_note",
    access: "update",
    compact: true,
    description: "Move sections of a note into child notes, leaving links.",
    input: {
      noteId: NoteId,
      sections: z.array(z.string()).max(1_000).optional().describe("Headings; default each top one"),
      dryRun: DryRun,
    },
    async run({ noteId, sections, dryRun }, { trilium }) {
      const children = await trilium.splitNote(noteId, { sections: sections?.length ? sections : undefined, dryRun });
      const lines = children.map(({ title, noteId }) => noteId ? nameOf({ title, noteId }) : title);
      return { fields: { dryRun: dryRun || undefined, created: children.length }, text: listed(lines, "\n") };
    },
  }),
  defineTool({
    name: "rename_attribute",
    access: "update",
    compact: true,
    description: "Rename a label or relation on all notes, and in definitions, boards and saved searches.",
    input: {
      name: AttributeName,
      newName: AttributeName,
      type: AttributeType.optional(),
      ancestorNoteId: NoteId.optional(),
      dryRun: DryRun,
    },
    async run({ name, newName, type: given, ...scope }, { trilium }) {
      // A sign in front of either name says the type too.
      const signed = [name, newName].find((each) => /^[#~]/.test(each));
      const type = signed ? attributeOf({ type: given, name: signed }).type : given;
      const [from, to] = [name, newName].map((each) => attributeOf({ type, name: each }).name);
      const { renamed, followed, unchanged } = await trilium.renameAttribute({
        ...scope,
        type,
        name: from!,
        newName: to!,
      });
      return {
        fields: { dryRun: scope.dryRun || undefined, renamed, followedIn: listed(followed.map(nameOf), "; ") },
        text: listed(unchanged.map((note) => `Not changed: ${nameOf(note)}. ${note.reason}`), "\n"),
      };
    },
  }),
];
