// Sessions against the real daemon, without VS Code.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test, type TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import { Daemon } from "../../src/host/daemon";
import { Session, type Memory } from "../../src/host/session";
import { summarise } from "../../src/shared/wording";
import { ballTarget, Project } from "../support/project";
import { becomes, eventually } from "../support/wait";

const built = path.resolve("out/unit", process.platform === "win32" ? "replayd.exe" : "replayd");

function setUp(t: TestContext, { trusted = true, program = built } = {}) {
  const project = new Project(built);
  project.addBall();
  project.configure(ballTarget);
  const ids: number[] = [];
  const initialize = { workspaceFolders: [{ uri: pathToFileURL(project.dir).href }], initializationOptions: { trusted, restricted: !trusted } };
  const daemon = new Daemon(
    () => Promise.resolve({ program, env: {}, cwd: project.dir, initialize }),
    (line) => ids.push(...[...line.matchAll(/as process (\d+)/g)].map(([, id]) => Number(id))),
  );
  const uri = (name: string) => pathToFileURL(project.path(name)).href;
  const open = (memory?: Memory) => {
    const session = new Session(uri("ball.replay.jsonl"), { daemon, trusted: () => trusted, poll: () => false }, memory);
    t.after(() => session.dispose());
    return session;
  };
  t.after(async () => {
    await daemon.stop();
    project.remove();
  });
  return { project, daemon, ids, uri, open };
}

const headline = (session: Session) => () => (session.state.check.running ? "running" : summarise(session.state).headline);

test("a session follows its target's source, and runs again when asked", async (t) => {
  const { project, open } = setUp(t);
  const session = open();
  await becomes(headline(session), "Same at 201 compared steps");
  project.setBounce("0.5");
  await becomes(headline(session), "Diverged at step 45");
  assert.equal(session.state.check.change, "appeared");
  const { epoch } = session.state;
  await session.runAgain();
  assert.equal(summarise(await session.settled()).headline, "Diverged at step 45");
  assert(session.state.epoch > epoch);
});

test("a comparison follows the other file too", async (t) => {
  const { project, uri, open } = setUp(t);
  project.recordBall("other file.jsonl");
  const session = open({ comparison: { others: [uri("other file.jsonl")] } });
  await becomes(headline(session), "Same at 201 compared steps");
  assert.equal(session.state.comparedWith, "other file.jsonl");
  project.write("other file.jsonl", project.read("other file.jsonl").replace(/("step":7,"checksum":")\w+/, "$11"));
  await becomes(headline(session), "Diverged at step 7");
});

test("a daemon that keeps dying is given up on, until it is restarted", async (t) => {
  const { daemon, ids, open } = setUp(t);
  const session = open();
  await session.request("replay/seek", { step: 120 });
  for (let deaths = 0; deaths < 4; deaths++) {
    await becomes(() => ids.length, deaths + 1);
    process.kill(ids[deaths] as number, "SIGKILL");
  }
  await becomes(() => session.state.failure?.message, /stopped 4 times/);
  await daemon.restart();
  await eventually(() => assert.equal(session.state.status?.step, 120));
});

test("a program that is no daemon is named", async (t) => {
  const { failure } = await setUp(t, { program: process.execPath }).open().settled();
  assert.match(failure?.message ?? "", /does not answer as a replayd daemon: it exited with status 1/);
});

test("no command is run for a webview, or from memory without trust", async (t) => {
  const { project, uri, open } = setUp(t, { trusted: false });
  const against = { command: [process.execPath, "-e", "require('fs').writeFileSync('ran', '')"] };
  const session = open({ comparison: { others: [uri("ball.replay.jsonl")], against } });
  assert.equal((await session.settled()).status?.noTarget?.kind, "untrusted");
  const params = { step: 1, against };
  assert((await session.request("replay/diff", params)).comparable);
  assert(!fs.existsSync(project.path("ran")));
});
