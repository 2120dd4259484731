/** The registry gives these to MPEG streams and an XML format, but in a notebook they are TypeScript and Rust. */
const SOURCE_CODE = ["ts", "mts", "rs"];

/** The media type that the first name with a known extension suggests. The table of types loads on first use. */
export async function mimeOfFile(...names: (string | undefined)[]): Promise<string | undefined> {
  const { default: mime } = await import("mime");
  for (const name of names) {
    const extension = /\.(\w+)\s*$/.exec(name ?? "")?.[1]?.toLowerCase();
    const type = extension && !SOURCE_CODE.includes(extension) && mime.getType(extension);
    if (type) return type;
  }
}
