const GRAM_LENGTH = 3;

const simplify = (text: string) => text.toLowerCase().replace(/\s+/g, " ");

/** The lines most similar to `wanted`, best first, by shared trigrams. A long line is cut to the similar part. */
export function nearest(lines: string[], wanted: string, limit: number): string[] {
  const sought = simplify(wanted).trim().slice(0, 300);
  const grams = new Set<string>();
  for (let at = 0; at + GRAM_LENGTH <= sought.length; at++) grams.add(sought.slice(at, at + GRAM_LENGTH));
  const width = Math.max(80, sought.length + 60);
  const scored: { text: string; score: number }[] = [];
  for (const line of new Set(lines)) {
    let best = { start: 0, score: 0 };
    for (let start = 0; start === 0 || start + width / 2 < line.length; start += Math.floor(width / 2)) {
      const window = simplify(line.slice(start, start + width));
      let score = 0;
      for (const gram of grams) if (window.includes(gram)) score++;
      if (score > best.score) best = { start, score };
    }
    if (best.score === 0 || best.score < grams.size * 0.35) continue;
    const [start, end] = [Math.max(0, best.start - 20), best.start + width + 20];
    const text = `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
    scored.push({ text, score: best.score });
  }
  scored.sort((a, b) => b.score - a.score || a.text.length - b.text.length);
  return scored.slice(0, limit).map(({ text }) => text);
}
