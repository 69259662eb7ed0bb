// Serves one page on localhost.
//
// usage: node serve.js index.html PORT

import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const [path, port] = process.argv.slice(2);
const page = readFileSync(path);

const server = createServer((request, response) => {
  if (request.url?.split("?")[0] !== "/") response.writeHead(404).end();
  else response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
});
server.on("error", (error) => {
  console.error(`cannot serve on port ${port} (${error.message}); choose another with --port`);
  process.exitCode = 2;
});
server.listen(Number(port), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`The explorer is at http://127.0.0.1:${port}/ until you press Ctrl-C`);
});
