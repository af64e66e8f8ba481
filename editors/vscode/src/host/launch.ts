import { execFile } from "node:child_process";
import { chmod, mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { Launch } from "./connection";

export const programName = process.platform === "win32" ? "replayd.exe" : "replayd";

/** How to start the daemon, as the settings, the folders and their trust stand now. */
export async function describeLaunch(context: vscode.ExtensionContext): Promise<Launch> {
  const folders = foldersOnDisk();
  const { isTrusted } = vscode.workspace;
  const storage = context.globalStorageUri.fsPath;
  await mkdir(storage, { recursive: true });
  const settings = vscode.workspace.getConfiguration("replayd");
  // The daemon would not start on a fraction, which a settings file can still hold.
  const keyframeMemory = Math.ceil(settings.get("keyframeMemory", 0));
  return {
    env: keyframeMemory > 0 ? { REPLAYD_MAX_KEYFRAMES_MIB: String(keyframeMemory) } : {},
    program: await findProgram(context),
    // Windows looks for programs in the working directory.
    cwd: trustedFolder() ?? storage,
    initialize: {
      processId: process.pid,
      workspaceFolders: folders.map(({ uri }) => ({ uri: uri.toString() })),
      initializationOptions: {
        // An empty window counts as trusted, but has no folder to vouch for.
        trusted: isTrusted && folders.length > 0,
        restricted: !isTrusted,
        timeout: settings.get<number>("timeout"),
      },
    },
  };
}

export function foldersOnDisk(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
}

function trustedFolder(): string | undefined {
  return vscode.workspace.isTrusted ? foldersOnDisk()[0]?.uri.fsPath : undefined;
}

/** The bundled program or the one that `replayd.path` chooses: a path, or a name to look for on the PATH. */
export async function findProgram(context: vscode.ExtensionContext): Promise<string> {
  const settings = vscode.workspace.getConfiguration("replayd");
  const usersOwn = settings.inspect<string>("path")?.globalValue;
  const chosen = vscode.workspace.isTrusted ? settings.get<string>("path") : usersOwn;
  if (chosen) {
    const expanded = chosen.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
    return path.basename(expanded) === expanded ? expanded : path.resolve(trustedFolder() ?? homedir(), expanded);
  }
  const bundled = context.asAbsolutePath(path.join("bin", programName));
  // Some installers drop the mode. If this fails and it matters, starting says so.
  await chmod(bundled, 0o755).catch(() => undefined);
  return bundled;
}

/** Runs a command of the daemon's binary with --json, and returns its answer or throws its error. */
export async function runProgram<Answer>(
  context: vscode.ExtensionContext,
  args: string[],
  signal?: AbortSignal,
): Promise<Answer> {
  const { program, cwd } = await describeLaunch(context);
  try {
    const { stdout } = await promisify(execFile)(program, [...args, "--json"], { cwd, signal, windowsHide: true });
    return JSON.parse(stdout) as Answer;
  } catch (error) {
    const { stdout } = error as { stdout?: string };
    if (!stdout?.startsWith("{")) throw error;
    throw new Error((JSON.parse(stdout) as { error?: string }).error, { cause: error });
  }
}
