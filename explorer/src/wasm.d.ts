/** build.js puts the module's bytes in the page, gzipped. */
declare module "engine.wasm.gz" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** And worker.js with all that it imports, as text. */
declare module "worker.bundle" {
  const script: string;
  export default script;
}
