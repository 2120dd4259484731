const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

export const VOID_TAGS = names("area base br col embed hr img input link meta param source track wbr");

export const BLOCK_TAGS = names(
  `address article aside blockquote body caption center col colgroup dd details dialog dir div dl dt fieldset figcaption
  figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav ol p pre search section summary
  table tbody td tfoot th thead tr ul`,
);

/** Elements whose content a browser does not parse as HTML. */
export const RAW_TEXT_TAGS = names("iframe noembed noframes script style textarea title xmp");

/** Elements whose content is not prose: never searched, and shown in the view as it is stored. */
export const VERBATIM_TAGS: ReadonlySet<string> = new Set([...RAW_TEXT_TAGS, "svg", "math", "template"]);

export const TABLE_TAGS = names("caption col colgroup table tbody td tfoot th thead tr");

/** Elements that HTML lets a writer leave unclosed. */
export const OPTIONAL_END_TAGS = names("colgroup dd dt li p tbody td tfoot th thead tr");

export const isHeadingTag = (tag: string): boolean => /^h[1-6]$/.test(tag);

export const INLINE_TAGS = names(
  `a abbr audio b bdi bdo big button canvas cite code data del dfn em font i ins kbd label mark meter object option output
  picture progress q rp rt ruby s samp select small span strike strong sub sup time tt u var video`,
);
