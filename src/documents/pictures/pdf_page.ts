import { UserError } from "../../lib/errors.ts";
import { counted } from "../../lib/text.ts";
import type { JobContext } from "../../sandbox/job.ts";
import { PICTURE_EDGE, TEXT_CHARS } from "../limits.ts";
import { textOfPage, withPdf } from "../pdf.ts";
import { jpegOf, type Picture } from "./pixels.ts";

export interface DrawnPage {
  picture: Picture;
  text: string;
  pageCount: number;
}

/** `number` counts from 1. */
export function drawPage(
  { bytes, number }: { bytes: Uint8Array; number: number },
  job: JobContext,
): Promise<DrawnPage> {
  return withPdf(bytes, job, async (pdf) => {
    const { pageCount } = pdf;
    if (number > pageCount) throw new UserError(`the PDF has only ${counted(pageCount, "page")}`);
    const open = pdf.openPage(number - 1);
    const { page } = open;
    const text = textOfPage(open).slice(0, TEXT_CHARS);
    const { originalWidth, originalHeight } = page.getOriginalSize();
    const scale = PICTURE_EDGE / Math.max(originalWidth, originalHeight);
    const [width, height] = [originalWidth, originalHeight].map((side) => Math.max(1, Math.round(side * scale)));
    const pixels = await page.render({ width, height, render: "bitmap", colorSpace: "RGBA", renderFormFields: true });
    return { picture: jpegOf(pixels), text, pageCount };
  });
}
