// Plays the page in Chromium, downloads its recording, and replays that in Node.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const cwd = fileURLToPath(new URL(".", import.meta.url));

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env.REPLAYD_CHROMIUM || onPath.find((candidate) => existsSync(candidate));
  assert.ok(path, "put chromium on PATH, or set REPLAYD_CHROMIUM");
  return path;
}

/** @param {string} folder */
function buildReplayd(folder) {
  const path = join(folder, process.platform === "win32" ? "replayd.exe" : "replayd");
  execFileSync("go", ["build", "-o", path, "../../../cmd/replayd"], { cwd, stdio: "inherit" });
  return path;
}

test("a recording from the browser replays in Node", { timeout: 300_000 }, async (t) => {
  const scratch = mkdtempSync(join(tmpdir(), "replayd-browser-"));
  t.after(() => rmSync(scratch, { recursive: true }));
  const binary = process.env.REPLAYD_BINARY || buildReplayd(scratch);
  /** @param {string[]} args */
  const replayd = (...args) => {
    const { status, stdout, stderr, error } = spawnSync(binary, [...args, "--json", "--config", "replayd.json"], { cwd, encoding: "utf8" });
    assert.ok(status === 0 || status === 1, `replayd ${args[0]}: ${error ?? stdout + stderr}`);
    return JSON.parse(stdout);
  };

  const server = spawn(process.execPath, ["server.js", "0"], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [address] = await once(server.stdout.setEncoding("utf8"), "data");
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 860, height: 560 } });
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(address.trim());

  /** @param {number} steps */
  const play = async (steps) => {
    const until = Number(await page.textContent("#step")) + steps;
    await page.waitForFunction((step) => Number(document.querySelector("#step")?.textContent) >= step, until).catch((cause) => {
      throw new Error(`the game stalled: ${errors.join("; ")}`, { cause });
    });
  };
  await play(10);
  await page.keyboard.down("ArrowRight");
  await play(30);
  await page.keyboard.down("ArrowUp");
  await play(5);
  await page.keyboard.up("ArrowUp");
  await play(55);
  await page.keyboard.up("ArrowRight");
  await play(25);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download recording" }).click()]);
  const file = join(scratch, download.suggestedFilename());
  await download.saveAs(file);
  if (process.env.REPLAYD_SCREENSHOT) await page.screenshot({ path: process.env.REPLAYD_SCREENSHOT });
  await page.close();
  assert.deepEqual(errors, []);

  const text = readFileSync(file, "utf8");
  const records = text.trim().split("\n").map((line) => JSON.parse(line));
  const inputs = records.filter((record) => record.input);
  assert.deepEqual(inputs.map(({ input }) => input.value ?? input.kind), [1, "press", "release", 0]);
  const lastStep = records.at(-1).step;
  const [verdict] = replayd("verify", file).results;
  assert.deepEqual([verdict.outcome, verdict.compared.count], ["same", lastStep + 1]);

  const { bodies } = replayd("state", file, "--step", String(lastStep)).state;
  assert.ok(bodies.find((/** @type {{id: string}} */ body) => body.id === "player").position.x > 0, "the ball has rolled to the right");

  writeFileSync(file, text.replace('"action":"move","value":1', '"action":"move","value":0.999'));
  const changed = replayd("bisect", file);
  assert.deepEqual([changed.outcome, changed.step], ["diverged", inputs[0].step + 1]);
});
