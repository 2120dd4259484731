// The checks that need the HTML tokeniser, which is loaded with the first write.
export { isActiveSvg, newActiveContent } from "./active.ts";
export { embeddedNoteIds, newImages, replaceImages } from "./images.ts";
export { escapeStrayAddresses, newlyRewritten } from "./rewrites.ts";
export { tagsOf } from "./tags.ts";
