// Stands in for src/sandbox/wasm.js in the bundle, which holds the bytes.

export const loadPdfium = async (): Promise<WebAssembly.Module> =>
  new WebAssembly.Module((await import("@hyzyla/pdfium/pdfium.wasm", { with: { type: "bytes" } })).default);

export const loadIronCalc = async (): Promise<WebAssembly.Module> =>
  new WebAssembly.Module((await import("@ironcalc/wasm/wasm_bg.wasm", { with: { type: "bytes" } })).default);
