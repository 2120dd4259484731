import { decodeHTMLAttribute } from "entities";

// Places inside a note that a link can name: an anchor, as `#root/ID?bookmark=NAME` or within the note `#NAME`, and a block
// or a range of blocks, as `#root/ID?block=FIRST:LAST` or an include's `data-block`.

const PLACE = /<a id="([^"]+)"|\sdata-trilium-block-id="([^"]+)"/g;
const TAG = /<[a-z][^<>]*>/gi;

export function placesIn(content: string): string[] {
  return [...content.matchAll(PLACE).map(([, anchor, block]) => decodeHTMLAttribute(anchor ?? block!))];
}

/** Places of the note `from`, and the note that holds each of them now. */
export type MovedPlaces = { from: string; homes: ReadonlyMap<string, string> };

function decoded(value: string): string {
  return new URLSearchParams(`name=${value.replaceAll("+", "%2B")}`).get("name")!;
}

/** A range whose ends have gone to different notes has no home. */
function homeOf({ homes }: MovedPlaces, kind: string, name: string): string | undefined {
  const [first, ...others] = (kind === "block" ? name.split(":") : [name]).map((each) => homes.get(each));
  return others.every((home) => home === first) ? first : undefined;
}

/** `holderId` is given for content that was part of the note `from`, and names the note that has it now. */
export function repointPlaces(content: string, moved: MovedPlaces, holderId?: string): string {
  const link = new RegExp(
    String.raw`(?:#root(?:/\w+)*/|(\[\[))${moved.from}(?=\?(?:[^\s"'<>]{0,200}?[&;])?(bookmark|block)=([^\s"&<>\])]+))`,
    "g",
  );
  return content.replace(link, (whole, brackets, kind, name) => {
    const home = homeOf(moved, kind, decoded(name));
    return home && home !== moved.from ? `${brackets ?? "#root/"}${home}` : whole;
  }).replace(TAG, (tag) => {
    const block = /\sdata-block="([^"]+)"/.exec(tag)?.[1];
    const home = block && homeOf(moved, "block", block);
    if (home) return tag.replace(`data-note-id="${moved.from}"`, `data-note-id="${home}"`);
    return holderId === undefined ? tag : tag.replace(/(?<=\shref=")#([^"]+)/, (address, typed) => {
      const name = decoded(decodeHTMLAttribute(typed));
      const home = moved.homes.get(name);
      return home && home !== holderId ? `#root/${home}?bookmark=${encodeURIComponent(name)}` : address;
    });
  });
}
