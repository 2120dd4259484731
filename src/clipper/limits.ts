import { MB } from "../lib/limits.ts";

/** An HTML or text page, after decompression. */
export const PAGE_BYTES = 5 * MB;
/** A page at all of these limits fits in 512 MB, which is V8's heap on a machine with 2 GB. */
export const PAGE_ELEMENTS = 100_000;
export const PAGE_ATTRIBUTES = 300_000;
export const PAGE_FORMULAS = 20_000;
export const PAGE_DEPTH = 512;
export const PDF_BYTES = 100 * MB;
export const IMAGE_BYTES = 20 * MB;
export const CLIP_IMAGES = 200;
export const CLIP_IMAGE_BYTES = 100 * MB;
export const IMAGES_AT_ONCE = 6;
export const CLIPS_AT_ONCE = 8;
export const REDIRECTS = 10;
