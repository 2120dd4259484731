import { posix } from "node:path";
import type { ListedFile, Listing } from "../../../lib/files_dir.ts";
import { newNoteId } from "../../api/content.ts";

// The files to import as a tree of notes, with their ids chosen up front so that links can be written before their targets.

export interface Entry {
  noteId: string;
  title: string;
  /** Absent for a folder without a note of its own. */
  file?: ListedFile;
  children: Entry[];
}

export type FileEntry = Entry & { file: ListedFile };

const MARKDOWN = /\.(?:md|markdown|mdown|mkd)$/i;
const byTitle = new Intl.Collator("en", { numeric: true });

export const isMarkdown = ({ file }: Entry): boolean => file !== undefined && MARKDOWN.test(file.path);

/** A link may leave out `.md`, and have its accents in another form. */
const spellingOf = (path: string): string => path.normalize("NFC").replace(MARKDOWN, "");
/** Links are matched as on a disk that ignores case. */
const keyOf = (path: string): string => spellingOf(path).toLowerCase();

export function entriesIn(top: Entry): Entry[] {
  return [top, ...top.children.flatMap(entriesIn)];
}

export function fileEntry(file: ListedFile): FileEntry {
  const title = posix.basename(file.path).replace(MARKDOWN, "").normalize("NFC");
  return { noteId: newNoteId(), title: title || posix.basename(file.path), file, children: [] };
}

export class Vault {
  readonly top: Entry;
  readonly files: FileEntry[];
  readonly #root: string;
  readonly #byPath = new Map<string, Entry>();
  readonly #byName: Map<string, FileEntry[]>;

  /** A Markdown file that is named like a folder, and lies beside or in it, becomes that folder's note. */
  constructor({ path: root, name, files, isFolder }: Listing) {
    this.#root = isFolder ? root : posix.dirname(root);
    this.files = files.map(fileEntry);
    this.#byName = Map.groupBy(this.files, ({ file }) => keyOf(posix.basename(file.path)));
    const notes = new Map(this.files.filter(isMarkdown).map((entry) => [entry.file.path.replace(MARKDOWN, ""), entry]));
    const folders = new Map<string, Entry>();
    const placed = new Set<Entry>();
    const folderAt = (path: string): Entry => {
      if (folders.has(path)) return folders.get(path)!;
      const title = path === root ? name : posix.basename(path);
      const own = [notes.get(path), notes.get(posix.join(path, title))].find((note) => note && !placed.has(note));
      const folder = own ?? { noteId: newNoteId(), title: title.normalize("NFC"), children: [] };
      folders.set(path, folder);
      placed.add(folder);
      if (path !== root) folderAt(posix.dirname(path)).children.push(folder);
      this.#byPath.set(keyOf(path), folder);
      return folder;
    };
    this.top = isFolder ? folderAt(root) : this.files[0]!;
    if (!isFolder) placed.add(this.top);
    else for (const { file } of this.files) folderAt(posix.dirname(file.path));
    for (const entry of this.files) {
      if (!placed.has(entry)) folderAt(posix.dirname(entry.file.path)).children.push(entry);
      this.#byPath.set(keyOf(entry.file.path), entry);
    }
    for (const { children } of folders.values()) children.sort((a, b) => byTitle.compare(a.title, b.title));
  }

  /** A file's path as a report shows it. */
  nameOf({ path }: ListedFile): string {
    return posix.relative(`/${this.#root}`, `/${path}`);
  }

  /** What a link in `from` means: a path from its folder, a path from the top, or the end of a path, the nearest first. */
  find(target: string, from: ListedFile): Entry | undefined {
    const paths = [...target.startsWith("/") ? [] : [posix.dirname(from.path)], this.#root]
      .map((base) => posix.join(base, target).replace(/\/$/, ""));
    const exact = paths.map((path) => this.#byPath.get(keyOf(path))).filter((entry) => entry !== undefined);
    const distance = ({ file }: FileEntry): number =>
      posix.relative(`/${from.path}`, `/${file.path}`).split("/").length;
    const namesakes = (this.#byName.get(keyOf(posix.basename(target))) ?? [])
      .filter(({ file }) => `/${keyOf(file.path)}`.endsWith(`/${keyOf(target)}`))
      .toSorted((a, b) => distance(a) - distance(b));
    const found = exact.find(({ file }) => file) ?? namesakes[0];
    return found ? this.#asSpelt(found as FileEntry, target) : exact[0];
  }

  /** Where paths differ only in letter case, the file that the link spells. */
  #asSpelt(found: FileEntry, target: string): FileEntry {
    const ending = spellingOf(posix.join("/", target));
    const twins = this.#byName.get(keyOf(posix.basename(found.file.path)))!
      .filter(({ file }) => keyOf(file.path) === keyOf(found.file.path));
    return [found, ...twins].find(({ file }) => spellingOf(`/${file.path}`).endsWith(ending)) ?? found;
  }

  /** Takes these files out of the tree, and with them the folders that hold nothing else. */
  remove(gone: Set<Entry>, folder: Entry = this.top): void {
    for (const child of folder.children) this.remove(gone, child);
    folder.children = folder.children.filter((child) => !gone.has(child) && (child.file || child.children.length > 0));
  }
}
