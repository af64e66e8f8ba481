import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { findProgram } from "./codeServer";
import type { Project } from "./project";

/**
 * Gives VS Code a PATH of links to this machine's programs, so that a test can take one away.
 * Go keeps the user's caches and proxy. It must be made before the server starts.
 */
export class Tools {
  private readonly folder: string;

  constructor(project: Project) {
    this.folder = path.join(project.root, "tools");
    fs.mkdirSync(this.folder);
    const server = findProgram("REPLAYD_CODE_SERVER", "code-server");
    const printed = execFileSync("go", ["env", "-json", "GOCACHE", "GOMODCACHE", "GOENV"], { encoding: "utf8" });
    const goSettings = JSON.parse(printed) as Record<string, string>;
    const { PATH = "" } = process.env;
    for (const source of PATH.split(path.delimiter).filter((folder) => fs.existsSync(folder))) this.linkAll(source);
    // The server may need a Node of its own, which must not stay on the PATH for the game.
    const ownNode = path.join(path.dirname(server), "node");
    const entry = path.join(path.dirname(server), "../share/code-server/out/node/entry.js");
    const start = fs.existsSync(entry) ? `'${ownNode}' '${entry}'` : `'${server}'`;
    const launcher = path.join(this.folder, "code-server");
    fs.rmSync(launcher, { force: true });
    fs.writeFileSync(launcher, `#!/bin/sh\nexec ${start} "$@"\n`, { mode: 0o755 });
    Object.assign(process.env, { PATH: this.folder, REPLAYD_CODE_SERVER: launcher });
    Object.assign(project.env, goSettings, {
      // Without this, VS Code asks a login shell for the PATH.
      VSCODE_CLI: "1",
      GOSUMDB: "off",
      TEST_TELEMETRY_DIR: "/dev/null",
      DOTNET_CLI_TELEMETRY_OPTOUT: "1",
      DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
      DOTNET_GENERATE_ASPNET_CERTIFICATE: "false",
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
    });
  }

  private linkAll(source: string): void {
    const linked = new Set(fs.readdirSync(this.folder));
    for (const name of fs.readdirSync(source)) {
      if (!linked.has(name) && name !== "replayd") fs.symlinkSync(path.resolve(source, name), this.path(name));
    }
  }

  private path(name: string): string {
    return path.join(this.folder, name);
  }

  async without(names: string[], work: () => Promise<void>): Promise<void> {
    const present = names.map((name) => this.path(name)).filter((file) => fs.existsSync(file));
    for (const file of present) fs.renameSync(file, `${file}.hidden`);
    try {
      await work();
    } finally {
      for (const file of present) fs.renameSync(`${file}.hidden`, file);
    }
  }
}
