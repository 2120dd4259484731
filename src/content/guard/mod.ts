// The checks that need the HTML tokeniser, which is loaded with the first write.
export { isActiveSvg, newActiveContent } from "./active.ts";
export { type NewImage, newImages, replaceImages } from "./images.ts";
export { tagsOf } from "./tags.ts";
