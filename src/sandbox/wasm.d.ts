export function loadPdfium(): Promise<WebAssembly.Module>;
export function loadIronCalc(): Promise<WebAssembly.Module>;
