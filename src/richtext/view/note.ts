import { shortenDataUris } from "../data_uris.ts";
import { checkSize } from "../limits.ts";
import { type Element, parseTree } from "../tree.ts";
import { type Block, Keys } from "./block.ts";
import { readBlocks } from "./reader.ts";
import { flagStyling, withoutFlags } from "./styling.ts";
import { writeMarkdown } from "./writer.ts";

/** A text note's HTML, with its tree, blocks and view, each computed on first use. Embedded files are stand-ins, and styling that the view leaves out is flagged. */
export class ParsedNote {
  readonly keys = new Keys();
  #tree?: Element;
  #root?: Block;
  #view?: string;

  constructor(readonly html: string) {}

  get tree(): Element {
    return this.#tree ??= parseTree(this.html);
  }

  get root(): Block {
    return this.#root ??= readBlocks(this.html, this.keys, this.tree);
  }

  get view(): string {
    return this.#view ??= writeMarkdown(this.root);
  }
}

export function parseNote(stored: string): ParsedNote {
  return new ParsedNote(flagStyling(shortenDataUris(checkSize(stored)).html));
}

/** Runs `change` on a stored text note, and returns the HTML to store. */
export function editNoteHtml(stored: string, change: (note: ParsedNote) => string): string {
  const { html, restore } = shortenDataUris(checkSize(stored));
  return checkSize(restore(withoutFlags(change(new ParsedNote(flagStyling(html))))));
}
