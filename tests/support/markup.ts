/** A sample of the HTML that Trilium's editor stores from 0.104 on. */
export const sampleMarkup = (name) => Deno.readTextFileSync(new URL(`markup/${name}.html`, import.meta.url));
