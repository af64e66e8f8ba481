import { execFile } from "node:child_process";
import { chmod, mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { Launch } from "./connection";

/** How to start the daemon, as the settings, the folders and their trust stand now. */
export async function describeLaunch(context: vscode.ExtensionContext): Promise<Launch> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri).filter(({ scheme }) => scheme === "file");
  const { isTrusted } = vscode.workspace;
  const storage = context.globalStorageUri.fsPath;
  await mkdir(storage, { recursive: true });
  const settings = vscode.workspace.getConfiguration("replayd");
  // The daemon would not start on a fraction, which a settings file can still hold.
  const keyframeMemory = Math.ceil(settings.get("keyframeMemory", 0));
  return {
    env: keyframeMemory > 0 ? { REPLAYD_MAX_KEYFRAMES_MIB: String(keyframeMemory) } : {},
    program: await findProgram(context, folders[0]?.fsPath),
    // Windows looks for programs in the working directory.
    cwd: (isTrusted ? folders[0]?.fsPath : undefined) ?? storage,
    initialize: {
      processId: process.pid,
      workspaceFolders: folders.map((uri) => ({ uri: uri.toString() })),
      initializationOptions: {
        // An empty window counts as trusted, but has no folder to vouch for.
        trusted: isTrusted && folders.length > 0,
        restricted: !isTrusted,
        timeout: settings.get<number>("timeout"),
      },
    },
  };
}

async function findProgram(context: vscode.ExtensionContext, folder: string | undefined): Promise<string> {
  const settings = vscode.workspace.getConfiguration("replayd");
  const trustedFolder = vscode.workspace.isTrusted ? folder : undefined;
  const chosen = vscode.workspace.isTrusted ? settings.get<string>("path") : settings.inspect<string>("path")?.globalValue;
  if (chosen) {
    const expanded = chosen.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
    return path.basename(expanded) === expanded ? expanded : path.resolve(trustedFolder ?? homedir(), expanded);
  }
  const bundled = context.asAbsolutePath(path.join("bin", process.platform === "win32" ? "replayd.exe" : "replayd"));
  // Some installers drop the mode. If this fails and it matters, starting says so.
  await chmod(bundled, 0o755).catch(() => undefined);
  return bundled;
}

/** Runs a command of the daemon's binary, and returns what it prints. */
export async function runProgram(context: vscode.ExtensionContext, args: string[], signal?: AbortSignal): Promise<string> {
  const { program, cwd } = await describeLaunch(context);
  const { stdout } = await promisify(execFile)(program, args, { cwd, signal, windowsHide: true });
  return stdout;
}
