// Answers one slow question with an engine of its own, so that the page stays alive.

import { Engine } from "./engine.js";

addEventListener("message", ({ data: { module, bytes, source, question } }) => {
  const engine = new Engine(module);
  postMessage(engine.read(source, engine.load(bytes), question));
});
