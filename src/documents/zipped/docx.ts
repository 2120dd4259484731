import { type Archive, prefixed, relationshipsOf, targetsOf, type XmlReader } from "./archive.ts";
import type { Flow } from "./flow.ts";
import { applyProperty, type ParagraphStyle, readNumbering, readStyles } from "./word_styles.ts";

/** A text box's copy for older programs, tab stops, pronunciation guides, and what tracked changes have taken away. */
const SKIPPED = ["Fallback", "tabs", "tabLst", "rt", "del", "moveFrom", "pPrChange"];
const CHARACTERS = new Map(Object.entries({ tab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" }));
/** The parts beside the body, by their type of relationship, which is also their mark. */
const EXTRAS = ["footnotes", "endnotes", "comments", "header", "footer"];
const NOTE_LETTERS = new Map(Object.entries({ footnote: "", endnote: "e", comment: "c" }));
/** What goes before and after the parts of an equation, whose digits would otherwise run together. */
const MATH = new Map(Object.entries({
  num: ["(", ")"],
  den: ["/(", ")"],
  sup: ["^(", ")"],
  sub: ["_(", ")"],
  rad: ["√(", ")"],
  deg: ["[", "]"],
  d: ["(", ")"],
}));

/** Text, paragraphs and tables, which Word and PowerPoint name alike. */
export function officeTextReader(flow: Flow): Required<XmlReader> {
  let [isInText, isRaised, isInMath, span] = [false, false, false, 1];
  /** The openings of an equation's parts that have no text yet. An empty part is left out. */
  const openings: string[] = [];
  return {
    skip: SKIPPED,
    open(name, attributes): void {
      if (name === "t") isInText = true;
      else if (name === "r") isRaised = false;
      else if (name === "vertAlign") isRaised = prefixed(attributes, "val") === "superscript";
      else if (name === "rPr" && attributes.baseline) isRaised = parseInt(attributes.baseline) > 0;
      else if (name === "oMath") isInMath = true;
      else if (isInMath && MATH.has(name)) openings.push(MATH.get(name)![0]!);
      else if (name === "tbl") flow.openTable();
      else if (name === "gridSpan") span = Number(prefixed(attributes, "val"));
      else if (name === "gridBefore") flow.skipToColumn(Number(prefixed(attributes, "val")));
      else if (CHARACTERS.has(name)) flow.text(CHARACTERS.get(name)!);
    },
    text: (text) => void (isInText && flow.text(openings.splice(0).join("") + text, isRaised)),
    close(name): void {
      if (name === "t") isInText = false;
      else if (name === "oMath") isInMath = false;
      else if (isInMath && MATH.has(name)) flow.text(openings.pop() ? "" : MATH.get(name)![1]!);
      else if (name === "p") flow.endParagraph();
      else if (name === "tr") flow.endRow();
      else if (name === "tbl") flow.closeTable();
      else if (name === "tc") {
        flow.endCell({ span });
        span = 1;
      }
    },
  };
}

export function readDocx(archive: Archive, main: string, flow: Flow): void {
  const related = relationshipsOf(archive, main);
  const styles = readStyles(archive, targetsOf(related, "styles")[0]);
  const labelOf = readNumbering(archive, targetsOf(related, "numbering")[0]);

  function readPart(path: string): void {
    const links = path === main ? related : relationshipsOf(archive, path);
    const common = officeTextReader(flow);
    let style: ParagraphStyle = {};
    let address: string | undefined;
    let noteLabel = "";
    let isStruck = false;
    archive.read(path, {
      ...common,
      open(name, attributes): void {
        const id = prefixed(attributes, "id") ?? "";
        const letter = NOTE_LETTERS.get(name.replace("Reference", ""));
        if (name === "p") style = {};
        else if (name === "r") isStruck = false;
        else if (/^d?strike$/.test(name)) isStruck ||= !/^(0|false|off)$/.test(prefixed(attributes, "val") ?? "");
        else if (name === "t" && isStruck) flow.text("~~");
        else if (name === "txbxContent") flow.endParagraph();
        else if (name === "pStyle") style = { ...styles.get(prefixed(attributes, "val") ?? ""), ...style };
        else if (name === "docPr" && attributes.descr) flow.text(`[picture: ${attributes.descr}]`);
        else if (name === "hyperlink" && (address = links.get(id)?.target)) flow.text("[");
        else if (letter !== undefined && name.endsWith("Reference")) flow.text(`[^${letter}${id}]`);
        else if (letter !== undefined) {
          const author = prefixed(attributes, "author");
          noteLabel = `[^${letter}${id}]: ${author ? `${author}: ` : ""}`;
        } else applyProperty(style, name, attributes);
        common.open(name, attributes);
      },
      close(name): void {
        if (name === "hyperlink" && address) flow.text(`](${address})`);
        else if (name === "t" && isStruck) flow.text("~~");
        else if (name === "pPr") {
          const label = labelOf(style);
          if (style.heading) flow.heading(style.heading);
          if (label && style.heading) flow.text(`${label} `);
          else if (label) flow.listItem(style.listLevel ?? 0, label);
        } else if (name === "p" && noteLabel) {
          flow.label(noteLabel);
          noteLabel = "";
        }
        common.close(name);
      },
    });
  }

  flow.startPart();
  readPart(main);
  for (const type of EXTRAS) {
    flow.startPart(type);
    for (const path of targetsOf(related, type)) if (archive.has(path)) readPart(path);
  }
}
