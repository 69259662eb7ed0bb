/** build.js puts the module's bytes in the page. */
declare module "graphcam.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
