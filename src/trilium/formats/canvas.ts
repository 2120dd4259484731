import { z } from "zod";
import { counted } from "../../lib/text.ts";
import type { NoteFormat } from "./format.ts";
import { jsonNote, readJson, valuesOf } from "./json.ts";
import { oneLine, openRendered, outline, type Rendering } from "./rendered.ts";

// An Excalidraw drawing.

const Binding = z.looseObject({ elementId: z.string() }).nullish();
const Element = z.looseObject({
  id: z.string().optional(),
  type: z.string(),
  x: z.number().nullish(),
  y: z.number().nullish(),
  isDeleted: z.boolean().optional(),
  /** As wrapped to fit its shape; `originalText` is as typed. */
  text: z.string().optional(),
  originalText: z.string().optional(),
  /** The shape or arrow that this text labels. */
  containerId: z.string().nullish(),
  /** A frame's. */
  name: z.string().nullish(),
  link: z.string().nullish(),
  startBinding: Binding,
  endBinding: Binding,
  startArrowhead: z.string().nullish(),
});
type Element = z.output<typeof Element>;

const CanvasJson = z.looseObject({ elements: z.array(Element) });

/** Texts from top to bottom, then connections, then a count of the rest. */
function linesOf(all: Element[]): string[] {
  const elements = all.filter(({ isDeleted }) => !isDeleted)
    .toSorted((a, b) => (a.y ?? 0) - (b.y ?? 0) || (a.x ?? 0) - (b.x ?? 0));
  const byId = new Map(elements.map((element) => [element.id, element]));
  const isLabel = ({ containerId }: Element): boolean => Boolean(containerId) && byId.has(containerId!);
  const labels = new Map(elements.filter(isLabel).map((label) => [label.containerId, label]));
  const textOf = (element: Element): string => {
    const { originalText, text, name } = labels.get(element.id) ?? element;
    return oneLine(originalText ?? text ?? name ?? "");
  };
  const nameOf = (binding: Element["startBinding"]): string => {
    const end = binding ? byId.get(binding.elementId) : undefined;
    return end ? textOf(end) || `(${end.type})` : "(nothing)";
  };

  const [texts, connections, others]: [string[], string[], string[]] = [[], [], []];
  for (const element of elements.filter((element) => !isLabel(element))) {
    const { type, link, startBinding, endBinding, startArrowhead, endArrowhead } = element;
    const text = textOf(element);
    if (startBinding || endBinding) {
      const sign = startArrowhead ? (endArrowhead ? "↔" : "←") : endArrowhead === null ? "—" : "→";
      connections.push(`- ${nameOf(startBinding)} ${sign} ${nameOf(endBinding)}${text && `: ${text}`}`);
    } else if (text || link) {
      texts.push(["-", text, type !== "text" && `(${type})`, link && oneLine(link)].filter(Boolean).join(" "));
    } else others.push(type);
  }
  const counts = [...Map.groupBy(others, (type) => type)].map(([type, { length }]) => counted(length, type));
  return [
    ...texts.length > 0 ? ["Texts:", ...texts] : [],
    ...connections.length > 0 ? ["Connections:", ...connections] : [],
    ...counts.length > 0 ? [`Without text: ${counts.join(", ")}`] : [],
  ];
}

const HOW = "A canvas is drawn in Trilium; get_note_content and update_note_content reach its stored JSON.";

function render(content: string): Rendering | undefined {
  const elements = content.trim() === "" ? [] : readJson(CanvasJson, content)?.elements;
  return elements && outline(linesOf(elements), HOW);
}

export const CANVAS_NOTE: NoteFormat = {
  ...jsonNote("canvas", CanvasJson),
  open: (content) => openRendered(content, render),
  hint: `This is an outline. ${HOW}`,
  hasPreview: true,
  isDrawn: true,
  searchText: (json) => valuesOf(json, "text"),
};
