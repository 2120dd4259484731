/** The encodings that people save text in: the detector's name for each, and `TextDecoder`'s. */
const ENCODINGS: Record<string, string> = {
  "ascii": "utf-8",
  "utf-8": "utf-8",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  "cp1250": "windows-1250",
  "cp1251": "windows-1251",
  "cp1252": "windows-1252",
  "cp1253": "windows-1253",
  "cp1254": "windows-1254",
  "cp1255": "windows-1255",
  "cp1256": "windows-1256",
  "cp1257": "windows-1257",
  "cp874": "windows-874",
  "iso8859-2": "iso-8859-2",
  "koi8-r": "koi8-r",
  "gb18030": "gb18030",
  "big5hkscs": "big5",
  "cp932": "shift_jis",
  "euc_jis_2004": "euc-jp",
  "cp949": "euc-kr",
};

/**
 * The text in `bytes`, without its BOM. As in a browser, a BOM counts first, then the declared charset, then what the
 * bytes look like. The libraries load on first use, and need no permission. A job passes its `withTimeLimit`.
 */
export async function decodeText(
  bytes: Uint8Array,
  declaredCharset?: string,
  withTimeLimit: <T>(work: () => T) => T = (work) => work(),
): Promise<string> {
  const { default: sniffEncoding } = await import("html-encoding-sniffer");
  const hints = { transportLayerEncodingLabel: declaredCharset, defaultEncoding: "", maxPrescanBytes: 0 };
  const named = sniffEncoding(bytes, hints);
  if (named) return new TextDecoder(named).decode(bytes);

  // Loaded only here: workers that load it one after another leave 100 MB with the process.
  const { chardet } = await import("jschardet");
  const options = { includeEncodings: Object.keys(ENCODINGS), compatNames: false, maxBytes: bytes.length + 1 };
  const { encoding } = withTimeLimit(() => chardet.detect(bytes, options));
  return new TextDecoder(ENCODINGS[encoding ?? ""] ?? "utf-8").decode(bytes);
}
