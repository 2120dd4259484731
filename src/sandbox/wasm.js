// @ts-self-types="./wasm.d.ts"
// The libraries' WASM, which a job's worker has no permission to read as a file. This is JavaScript because TypeScript
// does not know `import.source`. Nor does the bundler, which takes scripts/bundled_wasm.ts instead.

export const loadPdfium = () => import.source("@hyzyla/pdfium/pdfium.wasm");
export const loadIronCalc = () => import.source("@ironcalc/wasm/wasm_bg.wasm");
