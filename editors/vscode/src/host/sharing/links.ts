import { createHash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import * as path from "node:path";
import { parse } from "jsonc-parser";
import * as vscode from "vscode";
import { Emitter } from "../../shared/emitter";
import { configName, type TargetEntry } from "../commands/config";
import type { Connection } from "../connection";
import { Daemon } from "../daemon";
import { describeLaunch } from "../launch";
import type { Services } from "../services";
import type { Environment } from "../session";

/**
 * Keeps the recordings that came as links. A file gets a workspace's target also by
 * a pattern, or by naming none, which a stranger's must not. So unless a link names
 * one, it is opened in a second daemon that knows no workspace and runs no replayd.json.
 */
export class Links {
  readonly apart: Daemon;
  private readonly folder: vscode.Uri;
  private readonly environments = new Map<string, { environment: Environment; recheck(): void }>();
  private readonly listeners: { dispose(): unknown }[];

  constructor(private readonly services: Omit<Services, "links">) {
    const { context, log, daemon } = services;
    this.folder = vscode.Uri.file(path.join(context.globalStorageUri.fsPath, "links"));
    this.apart = new Daemon(
      async () => {
        const { program, initialize } = await describeLaunch(context);
        const initializationOptions = { ...initialize.initializationOptions, trusted: false, restricted: true };
        return { program, cwd: context.globalStorageUri.fsPath, initialize: { processId: initialize.processId, initializationOptions } };
      },
      (line) => log.info(`For links: ${line}`),
    );
    const configs = vscode.workspace.createFileSystemWatcher(`**/${configName}`);
    const recheck = () => this.environments.forEach((each) => each.recheck());
    this.listeners = [configs, configs.onDidCreate(recheck), configs.onDidChange(recheck), configs.onDidDelete(recheck), daemon.reset.on(() => void this.apart.restart())];
  }

  /** Writes the recording in a text to a file outside the workspace. */
  async save(text: string): Promise<vscode.Uri> {
    await mkdir(this.folder.fsPath, { recursive: true });
    const uri = vscode.Uri.joinPath(this.folder, `link-${createHash("sha256").update(text.trim()).digest("hex").slice(0, 10)}.replay`);
    await (await this.apart.connect()).request("replay/convert", { text, to: uri.toString() });
    return uri;
  }

  /** Where a file is to be opened. */
  environmentFor(uri: vscode.Uri): Environment {
    if (path.dirname(uri.fsPath) !== this.folder.fsPath) return this.services;
    const known = this.environments.get(uri.fsPath) ?? this.route(uri);
    this.environments.set(uri.fsPath, known);
    return known.environment;
  }

  /** Whether the link names a target of this workspace, and the workspace is trusted. */
  async belongsHere(uri: vscode.Uri): Promise<boolean> {
    if (!this.services.trusted()) return false;
    const name = await targetName(await this.apart.connect(), uri);
    for (const folder of name ? (vscode.workspace.workspaceFolders ?? []) : []) {
      const targets = await nearestTargets(folder.uri.fsPath);
      if (targets.some((target) => target?.name === name)) return true;
      // The daemon tries the folders in order, and a pattern here could take the file first.
      if (targets.some((target) => target?.files?.length)) return false;
    }
    return false;
  }

  async dispose(): Promise<void> {
    for (const listener of this.listeners) listener.dispose();
    await this.apart.stop();
  }

  private route(uri: vscode.Uri) {
    const reset = new Emitter();
    let belongs = false;
    this.listeners.push(this.apart.reset.on(() => reset.fire()));
    const connect = async () => {
      belongs = await this.belongsHere(uri);
      return (belongs ? this.services.daemon : this.apart).connect();
    };
    return {
      environment: { daemon: { reset, connect }, trusted: () => this.services.trusted(), poll: () => this.services.poll() },
      recheck: () => void this.belongsHere(uri).then((now) => now === belongs || reset.fire(), () => reset.fire()),
    };
  }
}

async function targetName(connection: Connection, uri: vscode.Uri): Promise<string> {
  const { player } = await connection.request("replay/open", { uri: uri.toString(), watch: false, targetOptional: true });
  try {
    return (await connection.request("replay/info", { player })).target.name.trim();
  } finally {
    await connection.request("replay/close", { player });
  }
}

async function nearestTargets(folder: string): Promise<(Partial<TargetEntry> | null)[]> {
  const bytes = await readFile(path.join(folder, configName)).catch(() => undefined);
  if (!bytes) return path.dirname(folder) === folder ? [] : nearestTargets(path.dirname(folder));
  const encoding = bytes[0] === 0 || bytes[0] === 0xfe ? "utf-16be" : bytes[1] === 0 || bytes[0] === 0xff ? "utf-16le" : "utf-8";
  const targets = (parse(new TextDecoder(encoding).decode(bytes), [], { allowTrailingComma: true }) as { targets?: unknown } | undefined)?.targets;
  return Array.isArray(targets) ? (targets as (Partial<TargetEntry> | null)[]) : [];
}
