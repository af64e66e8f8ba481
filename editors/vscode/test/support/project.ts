import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";

/** The scripts run in the extension's folder. */
export const repository = path.resolve("../..");

/** A scratch workspace, with a home of its own so that no test sees or changes what the user trusts. */
export class Project {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "replayd-")));
  readonly dir = path.join(this.root, "game");
  // Without HISTFILE, a terminal's shell writes nothing as it ends, by when the folder is being removed.
  readonly env = {
    ...process.env,
    HOME: this.root,
    HISTFILE: "",
    XDG_CONFIG_HOME: path.join(this.root, "config"),
    XDG_DATA_HOME: path.join(this.root, "data"),
  };

  constructor(readonly program = path.resolve("bin/replayd")) {
    fs.mkdirSync(this.dir);
  }

  path(name: string): string {
    return path.join(this.dir, name);
  }

  read(name: string): string {
    return fs.readFileSync(this.path(name), "utf8");
  }

  write(name: string, content: string | Uint8Array): void {
    fs.writeFileSync(this.path(name), content);
  }

  replayd(...args: string[]): string {
    return execFileSync(this.program, args, { cwd: this.dir, env: this.env, encoding: "utf8" });
  }

  node(...args: string[]): string {
    return execFileSync(process.execPath, args, { cwd: this.dir, env: this.env, encoding: "utf8" });
  }

  /** Adds sound.replay.jsonl and faulty.replay.jsonl, of 1800 steps, which part at step 601. */
  addDemo(): void {
    this.replayd("demo", "--json", "--dir", ".");
    fs.rmSync(this.path("divergence.svg"), { force: true });
  }

  /** Adds the target ball.mjs and a recording of its 200 steps. It first bounces at step 45. */
  addBall(): void {
    fs.copyFileSync("test/support/ball.mjs", this.path("ball.mjs"));
    this.recordBall("ball.replay.jsonl");
  }

  recordBall(name: string): void {
    this.write(name, this.node("ball.mjs", "--record"));
  }

  setBounce(value: string): void {
    this.write("ball.mjs", this.read("ball.mjs").replace(/const bounce = .*;/, `const bounce = ${value};`));
  }

  configure(...targets: object[]): void {
    this.write("replayd.json", JSON.stringify({ targets }, null, 2));
  }

  setSettings(settings: object): void {
    fs.mkdirSync(this.path(".vscode"), { recursive: true });
    this.write(".vscode/settings.json", JSON.stringify(settings));
  }

  remove(): void {
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const ballTarget = { name: "ball", command: [process.execPath, "ball.mjs"], watch: ["*.mjs"] };
