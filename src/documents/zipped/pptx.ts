import { type Archive, prefixed, relationshipsOf, targetsOf } from "./archive.ts";
import { officeTextReader } from "./docx.ts";
import type { Flow } from "./flow.ts";

/** Placeholders that repeat on every slide. */
const FURNITURE = ["sldNum", "dt", "ftr", "hdr"];

/** Reads a slide, its notes or a diagram. `label` starts the first paragraph. */
function readShapes(archive: Archive, path: string, flow: Flow, label: string = ""): void {
  const common = officeTextReader(flow);
  let placeholder = "";
  let hasText = false;
  archive.read(path, {
    ...common,
    open(name, attributes): void {
      if (name === "ph") placeholder = attributes.type ?? "";
      else if (name === "p" && /^(title|ctrTitle)$/.test(placeholder)) flow.heading(2);
      else if (name === "pPr" && Number(attributes.lvl) > 0) flow.listItem(Number(attributes.lvl) - 1);
      else if (name === "cNvPr" && attributes.descr) {
        flow.text(`[picture: ${attributes.descr}]`);
        flow.endParagraph();
      }
      common.open(name, attributes);
    },
    text(text): void {
      if (FURNITURE.includes(placeholder)) return;
      if (label && !hasText && text.trim()) {
        flow.label(label);
        hasText = true;
      }
      common.text(text);
    },
    close(name): void {
      if (name === "sp" || name === "pic") placeholder = "";
      common.close(name);
    },
  });
}

/** A chart keeps a copy of its data: for each series a row of categories, and a row of its name and values. */
function readChart(archive: Archive, path: string, flow: Flow): void {
  const common = officeTextReader(flow);
  let [isInSeries, isInValue, isInName, seriesName] = [false, false, false, ""];
  archive.read(path, {
    skip: [...common.skip, "dLbls", "extLst"],
    open(name, attributes): void {
      if (name === "ser") {
        [isInSeries, seriesName] = [true, ""];
        flow.openTable();
      } else if (!isInSeries) common.open(name, attributes);
      else if (name === "tx") isInName = true;
      else if (name === "v") isInValue = true;
      else if (/^(cat|xVal|val|yVal)$/.test(name)) {
        flow.text(/^(val|yVal)$/.test(name) ? seriesName : "");
        flow.endCell();
      }
    },
    text(text): void {
      if (isInValue && isInName) seriesName = (seriesName + text).slice(0, 200);
      else if (isInValue) flow.text(text);
      else if (!isInSeries) common.text(text);
    },
    close(name): void {
      if (!isInSeries) common.close(name);
      else if (name === "tx") isInName = false;
      else if (name === "v") isInValue = false;
      else if (name === "pt" && !isInName) flow.endCell();
      else if (/^(cat|xVal|val|yVal)$/.test(name)) flow.endRow();
      else if (name === "ser") {
        isInSeries = false;
        flow.closeTable();
      }
    },
  });
}

export function readPptx(archive: Archive, main: string, flow: Flow): void {
  const related = relationshipsOf(archive, main);
  // The list of sections names the slides again, without a relationship.
  const slides = archive.list(main, "sldId").flatMap((slide) => related.get(prefixed(slide, "id") ?? "")?.target ?? []);
  slides.forEach((path, index) => {
    flow.startPart(`slide ${index + 1}`);
    readShapes(archive, path, flow);
    const parts = relationshipsOf(archive, path);
    for (const diagram of targetsOf(parts, "diagramData")) readShapes(archive, diagram, flow);
    for (const chart of targetsOf(parts, "chart")) readChart(archive, chart, flow);
    for (const notes of targetsOf(parts, "notesSlide")) readShapes(archive, notes, flow, "Speaker notes: ");
  });
}
