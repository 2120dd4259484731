import { seeded } from "./random.ts";

const random = seeded(3);
const from = (pieces, separator) => random.many(40_000, 40_000, () => random.pick(pieces)).join(separator);

/** Long texts that cost a tokeniser very differently per character. */
export const TEXTS = {
  prose: from("the kettle should be warmed before water goes in, and tea needs four minutes.".split(" "), " "),
  html: from(
    ['<p class="lead">', "</p>", "<strong>first</strong>", "batch", "&nbsp;", '<a href="#root/k3Jd8sLq0aZx">'],
    "",
  ),
  german: from("Größenordnung über Frühstück Geschwindigkeitsbegrenzung und die Tasse".split(" "), " "),
  russian: from("чайник нужно согреть перед тем как налить воду".split(" "), " "),
  chinese: from([..."茶壶应该先温热再注水然后等待四分钟。"], ""),
  emoji: from(["😀", "🫖", "👩‍💻"], ""),
  base64: Uint8Array.from(random.many(60_000, 60_000, () => random.int(0, 255))).toBase64(),
  numbers: random.many(20_000, 20_000, () => random.int(0, 99_999) / 100).join(",\n"),
};
