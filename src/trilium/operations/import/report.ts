/** What an import could not take over as it was, by kind. */
const TROUBLES = {
  skipped: "Not imported",
  unresolved: "Links and embeds that name no file, kept as they were",
  outside: "Pictures that are not among the files, kept as links",
  escaped: "HTML that could run code or is malformed, kept as text",
  plain: "Could not be converted, and kept as plain text",
  matter: "Front matter that labels cannot hold, kept in the note",
  renamed: "Names that Trilium would act on, changed",
};

export type Trouble = keyof typeof TROUBLES;

const SHOWN = 20;

export class Report {
  /** For each kind and subject, the files that it concerns. */
  readonly #found = new Map<Trouble, Map<string, Set<string>>>();

  add(trouble: Trouble, subject: string, file?: string): void {
    const files = this.#found.getOrInsertComputed(trouble, () => new Map()).getOrInsertComputed(
      subject,
      () => new Set(),
    );
    if (file !== undefined) files.add(file);
  }

  lines(): string[] {
    return Object.entries(TROUBLES).flatMap(([trouble, heading]) => {
      const subjects = [...this.#found.get(trouble as Trouble) ?? []].sort(([, a], [, b]) => b.size - a.size);
      const lines = subjects.slice(0, SHOWN).map(([subject, [first, ...others]]) => {
        const where = first === undefined ? "" : ` in ${first}${others.length > 0 ? ` and ${others.length} more` : ""}`;
        return `- ${subject.slice(0, 200)}${where}`.replace(/\s+/g, " ");
      });
      const more = subjects.length > SHOWN ? [`- and ${subjects.length - SHOWN} more`] : [];
      return subjects.length > 0 ? [`${heading} (${subjects.length}):`, ...lines, ...more] : [];
    });
  }
}
