import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as path from "node:path";
import type { Project } from "./project";
import { eventually } from "./wait";

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.editor.enablePreview": false,
  "workbench.reduceMotion": "on",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "workbench.enableExperiments": false,
  "explorer.autoReveal": false,
  "workbench.quickOpen.closeOnFocusLost": false,
  "breadcrumbs.enabled": false,
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
};

export function findProgram(variable: string, ...names: string[]): string {
  const onPath = (process.env.PATH ?? "")
    .split(path.delimiter)
    .flatMap((dir) => names.map((name) => path.join(dir, name)));
  const found = process.env[variable] || onPath.find((file) => fs.existsSync(file));
  if (!found) throw new Error(`this test needs ${names[0]}: put it on the PATH, or name it in $${variable}`);
  return found;
}

/** VS Code as a server on this machine, with the packaged extension installed. */
export class CodeServer {
  private readonly userData: string;
  private process?: ChildProcess;

  constructor(private readonly project: Project) {
    this.userData = path.join(project.root, "user");
  }

  /** Returns the URL of the project's window. */
  async start(restricted: boolean): Promise<string> {
    const { root, dir } = this.project;
    const program = findProgram("REPLAYD_CODE_SERVER", "code-server");
    // It may bring a Node of its own.
    const env = {
      ...this.project.env,
      EXTENSIONS_GALLERY: "{}",
      PATH: path.dirname(program) + path.delimiter + process.env.PATH,
    };
    const own = [
      "--config",
      path.join(root, "server.yaml"),
      "--user-data-dir",
      this.userData,
      "--extensions-dir",
      path.join(root, "extensions"),
    ];
    execFileSync(
      program,
      [...own, "--install-extension", path.resolve(`replayd-${process.platform}-${process.arch}.vsix`)],
      { env, stdio: "pipe" },
    );
    fs.mkdirSync(path.join(this.userData, "User"), { recursive: true });
    fs.writeFileSync(path.join(this.userData, "User", "settings.json"), JSON.stringify(quietSettings));
    const address = ["--bind-addr", "127.0.0.1:0", "--auth", "none"];
    const features = ["telemetry", "update-check", "proxy", "getting-started-override"];
    const flags = [...address, ...features.map((feature) => `--disable-${feature}`)];
    const child = spawn(program, [...own, ...flags, ...(restricted ? [] : ["--disable-workspace-trust"])], {
      env,
      detached: true,
    });
    this.process = child;
    process.once("exit", () => this.kill());
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += String(chunk)));
    return eventually(() => {
      const url = /listening on (http\S+)/.exec(output)?.[1];
      if (!url) throw new Error(`code-server did not start:\n${output}`);
      return `${url}?folder=${encodeURIComponent(dir)}`;
    });
  }

  /** The process that the extension's log names last. */
  daemonId(): number {
    const logs = path.join(this.userData, "logs");
    const files = fs
      .readdirSync(logs, { recursive: true, encoding: "utf8" })
      .filter((name) => path.basename(name) === "replayd.log");
    const text = files.sort().map((name) => fs.readFileSync(path.join(logs, name), "utf8")).join("");
    const id = [...text.matchAll(/as process (\d+)/g)].at(-1)?.[1];
    if (!id) throw new Error(`the log names no daemon:\n${text}`);
    return Number(id);
  }

  async stop(): Promise<void> {
    const child = this.process;
    const ended = child?.exitCode === null && child.signalCode === null && once(child, "exit");
    this.kill();
    await ended;
  }

  private kill(): void {
    const id = this.process?.pid;
    this.process = undefined;
    try {
      if (id) process.kill(-id, "SIGKILL");
    } catch {
      // The whole group has gone already.
    }
  }
}
