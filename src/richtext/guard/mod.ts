// Checks on HTML that is about to be saved.
export { isActiveSvg, newActiveContent } from "./active.ts";
export { embeddedNoteIds, newImages, replaceImages } from "./images.ts";
export { escapeStrayAddresses, newlyRewritten } from "./rewrites.ts";
export { tagsOf } from "./tags.ts";
