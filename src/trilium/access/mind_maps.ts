/** The editor shows these fields as plain text, so they may say anything. */
const TEXT_FIELDS = new Set(["topic", "note", "tags", "text"]);

/** Says what in a mind map could run in Trilium's UI. Broken JSON gives nothing, since the editor does not open it. */
export function scriptInMindMap(json: string): string | undefined {
  let pending: [string, unknown][];
  try {
    pending = [["", JSON.parse(json.replace(/^\uFEFF+/, ""))]];
  } catch {
    return undefined;
  }
  for (const [field, value] of pending) {
    if (field === "dangerouslySetInnerHTML" && value) return "The mind map holds raw HTML";
    if (typeof value === "object" && value !== null) {
      for (const [key, item] of Object.entries(value)) pending.push([Array.isArray(value) ? field : key, item]);
    } else if (typeof value !== "string" || TEXT_FIELDS.has(field)) {
      continue;
    } else if (field === "label") {
      // The editor takes the label of an arrow or a summary as HTML.
      if (/<[a-z]/i.test(value.slice(0, value.lastIndexOf(">") + 1))) return "A label in the mind map holds HTML";
    } else if (/^javascript:/i.test(value.replace(/[^!-~]/g, ""))) {
      return "The mind map holds a javascript: address";
    }
  }
  return undefined;
}
