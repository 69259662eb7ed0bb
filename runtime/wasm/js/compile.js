// The WebAssembly files of this package.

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
  if (!response.ok) {
    throw new Error(
      `cannot fetch ${url} (${response.status}); serve it, or pass the option "wasm"`,
    );
  }
  return WebAssembly.compile(await response.arrayBuffer());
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
