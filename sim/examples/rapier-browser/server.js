// Serves this folder on the loopback address: node server.js [PORT]

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

const types = new Map([[".html", "text/html"], [".js", "text/javascript"], [".mjs", "text/javascript"]]);

const server = createServer(async (request, response) => {
  try {
    // Parsing resolves any "..", so the path stays in this folder.
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    const path = pathname === "/" ? "/index.html" : pathname;
    const body = await readFile(new URL(`.${path}`, import.meta.url));
    response.writeHead(200, { "content-type": types.get(extname(path)) ?? "text/plain" }).end(body);
  } catch {
    response.writeHead(404).end();
  }
});

server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}/`);
});
