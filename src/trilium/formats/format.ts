import type { Edit, Pattern, Replacement, Task, View } from "../../richtext/mod.ts";
import type { Job } from "../../sandbox/job.ts";
import type { Attachment } from "../api/types.ts";

type Matches = { count: number; matches: string[] };

/** A note's stored content, opened for reading and editing. Each edit returns the content to store. */
export interface NoteDocument {
  view(): View | Promise<View>;
  applyEdits(edits: Edit[]): { content: string; count: number } | Promise<{ content: string; count: number }>;
  append(text: string, section?: string): string | Promise<string>;
  rewrite(text: string, section?: string): string | Promise<string>;
  findText(pattern: Omit<Pattern, "replace">): Matches | Promise<Matches>;
  replaceText(pattern: Pattern): Replacement | Promise<Replacement>;
  /** A short diff of the view, from this content to `content`. */
  diffTo(content: string): string | Promise<string>;
}

/** How a note refers to its attachments, where Trilium erases those that it does not refer to. */
export interface References {
  idsIn(content: string): Set<string>;
  /** Adds a link to each attachment. */
  link(content: string, attachments: Attachment[]): string;
  /** Adds an image, or a link for any other file. */
  show(content: string, attachment: Attachment): string;
}

/** The parts of stored content that no caller sees. */
export interface Withholding {
  notice: string;
  /** The content without those parts, or the same string if it has none. */
  shown(content: string): string;
  /** `written` with the parts that `stored` has. Throws a `UserError` where one of them would be lost. */
  restore(stored: string, written: string): string;
}

export const isPicture = ({ role, mime }: Attachment): boolean => role === "image" && mime.startsWith("image/");

/** Runs a sandboxed job for the current call. */
export type RunJob = <Input, Output>(job: Job<Input, Output>, input: Input) => Promise<Output>;

/** All that depends on a note's type. */
export interface NoteFormat {
  /** Absent where the note has no text of its own. */
  open?(content: string): Promise<NoteDocument>;
  /** What the note is, where it has no text of its own. */
  description?: string;
  /** What is shown in place of empty content. */
  placeholder?: string;
  /** A line that each read carries, on how to change such a note. */
  hint?: string;
  /** The content of a new note that is written as its view would show it. */
  fromText?(text: string, title: string): string | Promise<string>;
  /** Returns `after` with the values that follow from the change, or throws a `UserError` if they cannot be computed. */
  recalculate?(change: { before: string; after: string }, run: RunJob): Promise<string>;
  /** Includes and shares show a picture of the note, which only Trilium's browser UI renews. */
  hasPreview?: true;
  /** Such a note is JSON that Trilium's browser UI draws. It drops the attachments that it does not use. */
  isDrawn?: true;
  /** Throws a `UserError` if Trilium could not open this content. */
  validate?(content: string): void | Promise<void>;
  /** The words to index, one block a line. Absent where only the title is searched. */
  searchText?(content: string): string;
  /** `mark` matches the content of every note that has a task. */
  tasks?: { mark: RegExp; list(content: string): Promise<Task[]> };
  references?: References;
  withheld?: Withholding;
  /** Whether Trilium derives relations from this content, which it does only after a PUT. */
  hasLinks?(content: string): boolean;
  /** The targets of its links, as `noteId` or `noteId/attachmentId`. HTML has `keepLinkWords` instead. */
  linkTargets?(content: string): Set<string>;
  defaultMime?: string;
  /** Trilium rewrites such content and fetches its images, so it is screened before it is saved. */
  isHtml?: true;
  /** The content is an uploaded file, even where that file is text. */
  isFile?: true;
  /** replace_in_notes looks at notes of this type. */
  isScanned?: true;
}
