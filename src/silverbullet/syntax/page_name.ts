import { quote, UserError } from "../../lib/errors.ts";
import { toBytes } from "../../lib/text.ts";

/** The possible readings of a page name as a caller typed it. */
export interface PageRef {
  /** The whole input as a name, without brackets, an alias, a leading `/` or `^`, and `.md`. */
  literal: string;
  /** The name without its suffix, if it ends in a position: `#Heading`, `@123`, `@L1C2` or `$anchor`. */
  base?: string;
  heading?: string;
  /** The input was a `[[link]]`: the name starts at the top of the space, and a suffix is always a position. */
  linked: boolean;
}

const NAME_CHARS = 1024;
const FILE_NAME_BYTES = 255;
// `C# notes` is a name: a link to a heading has no space after its `#`.
const PLACE = /^([^#@$]+)(?:#(\S.*)|@\d+|@l\d+(?:c\d+)?|\$[a-z_][\w/:-]*)$/i;

const withoutExtension = (name: string): string => name.trim().replace(/\.md$/i, "");

/** Throws for a name that could reach outside its folder or a hidden file. */
export function parsePageRef(given: string): PageRef {
  if (given.length > NAME_CHARS) throw new UserError(`A page name has at most ${NAME_CHARS} characters.`);
  const link = /^!?\[\[(.*?)(?:\|.*)?\]\]$/.exec(given.trim());
  const literal = withoutExtension((link?.[1] ?? given).trim().replace(/^\^?\/?/, ""));
  const place = PLACE.exec(literal);
  const base = place ? withoutExtension(place[1]!) : undefined;
  const fault = pathFault(base ?? literal);
  if (fault) throw new UserError(`${quote(given)} is not a page name: ${fault}. Use a name like Projects/Alpha.`);
  return { literal, base, heading: place?.[2], linked: link !== null };
}

/** The reason why this name is unsafe in a request path, or undefined if it is safe. */
export function pathFault(name: string): string | undefined {
  const segments = name.split("/");
  if (segments.some((segment) => segment.startsWith("."))) return "no part of it may start with a dot";
  if (segments.includes("")) return "it is empty, or has an empty part";
  // Servers 2.1 to 2.3 decode a path twice, and on Windows a backslash separates folders.
  if (/%(?:25)*(?:2e|2f|5c|00)/i.test(name)) return "it holds an encoded dot or slash";
  if (/[\\\p{Cc}\p{Cs}]/u.test(name)) return "it holds a backslash or a control character";
  const tooLong = `${name}.md`.split("/").some((segment) => toBytes(segment).length > FILE_NAME_BYTES);
  return tooLong ? `a part of it is longer than ${FILE_NAME_BYTES} bytes` : undefined;
}

/** Throws for a name that the server would store but its editor could neither open nor link to. */
export function checkNewName(name: string): void {
  const reserved = /[@#|<>$]|\[\[|\]\]|^\^|\]$/.exec(name)?.[0];
  const extension = /\.[a-z0-9]+$/i.exec(name)?.[0];
  const fault = reserved
    ? `SilverBullet reads ${quote(reserved)} there as part of a link`
    : extension && `SilverBullet takes a name that ends in ${quote(extension)} for a file, and only pages are written`;
  if (fault) throw new UserError(`A page cannot be named ${quote(name)}: ${fault}. Choose a name without it.`);
}

/** Equal for names that differ only in letter case or in how an accent is encoded. */
export function foldName(name: string): string {
  return name.normalize("NFC").toLowerCase();
}
