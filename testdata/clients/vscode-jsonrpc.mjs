// Drives the built daemon as an editor extension would.
// Usage: node vscode-jsonrpc.mjs REPLAYD SCRATCH_FOLDER
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { CancellationTokenSource, ProgressType, createMessageConnection } from "vscode-jsonrpc/node";

const [replayd, folder] = process.argv.slice(2);
const demo = JSON.parse(execFileSync(replayd, ["demo", "--json", "--dir", folder], { encoding: "utf8" }));

const daemon = spawn(replayd, ["serve", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
const exited = once(daemon, "exit");
const connection = createMessageConnection(daemon.stdout, daemon.stdin);
connection.listen();
const request = connection.sendRequest.bind(connection);

const { serverInfo } = await request("initialize", { processId: process.pid, rootUri: pathToFileURL(folder).href });
assert.equal(serverInfo.name, "replayd");
await connection.sendNotification("initialized", {});

const { player, steps } = await request("replay/open", { uri: pathToFileURL(demo.sound).href });
assert.equal(steps, 1800);
assert.equal((await request("replay/seek", { player, step: 700 })).step, 700);
const { checksum, recorded } = await request("replay/checksum", { player });
assert.match(checksum, /^[0-9a-f]{16}$/);
assert.equal(checksum, recorded);
await assert.rejects(request("replay/seek", { player, step: 9999 }), { code: -32602 });

const kinds = [];
connection.onProgress(new ProgressType(), "bisect", (value) => kinds.push(value.kind));
const against = { command: demo.faultyBuild };
const verdict = await request("replay/bisect", { player, against, workDoneToken: "bisect" });
assert.deepEqual([verdict.outcome, verdict.step, verdict.fields], ["diverged", 601, demo.fields]);
assert.deepEqual([kinds[0], kinds.at(-1)], ["begin", "end"]);
assert.match((await request("replay/plot", { player, against, to: 650 })).data, /<svg[^]*step 601/);

const cancellation = new CancellationTokenSource();
const hung = request("replay/bisect", { player, against: { command: [replayd, "arena", "--fault", "hang@5"] } }, cancellation.token);
cancellation.cancel();
await assert.rejects(hung, { code: -32800 });

await request("replay/bisect", { player });
const reloaded = new Promise((resolve) => connection.onNotification("replay/didReload", resolve));
copyFileSync(demo.faulty, demo.sound);
assert.equal((await reloaded).player, player);

assert.equal(await request("shutdown"), null);
await connection.sendNotification("exit");
assert.deepEqual(await exited, [0, null]);
connection.dispose();
console.log("ok");
