// The WebAssembly files of this package.
//
// Each is named as `new URL("graphcam/../NAME.wasm", import.meta.url)`. As a URL, that is the file
// beside the script. Vite's development server moves the script and leaves the file behind; it then
// reads the same words as a package and a subpath, which "exports" in package.json leads to the file.

/** @type {Map<string, Promise<WebAssembly.Module>>} */
const bundled = new Map();

/**
 * @param {URL} url
 * @returns {Promise<WebAssembly.Module>}
 */
async function fetched(url) {
  // Unlike an import of "node:fs", this is left alone by bundlers for the browser.
  const files = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  if (files && url.protocol === "file:") return WebAssembly.compile(await files.readFile(url));
  const response = await fetch(url);
  const bytes = new Uint8Array(await response.arrayBuffer());
  // The server of a single-page application answers any unknown path with its page.
  if (!response.ok || bytes[0] !== 0) {
    const fault = response.ok ? "the answer is not WebAssembly" : response.status;
    throw new Error(`cannot fetch ${url} (${fault}); serve it, or pass the option "wasm"`);
  }
  return WebAssembly.compile(bytes);
}

/**
 * The exports of a new instance of `wasm`, or else of the bundled file, which is compiled once.
 * @param {BufferSource | WebAssembly.Module | undefined} wasm
 * @param {() => URL} locate Called only if that file is needed.
 * @returns {Promise<WebAssembly.Exports>}
 */
export async function instantiate(wasm, locate) {
  if (!wasm) {
    const url = locate();
    const compiling = bundled.get(url.href) ?? fetched(url);
    bundled.set(url.href, compiling);
    wasm = await compiling.catch((error) => {
      bundled.delete(url.href);
      throw error;
    });
  }
  const module = wasm instanceof WebAssembly.Module ? wasm : await WebAssembly.compile(wasm);
  return (await WebAssembly.instantiate(module)).exports;
}
