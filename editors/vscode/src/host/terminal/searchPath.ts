import { createHash } from "node:crypto";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import * as path from "node:path";
import type * as vscode from "vscode";
import { findProgram, programName } from "../launch";
import { locateProgram } from "./programs";

/** Makes `replayd` in new terminals the program that the extension itself runs. */
export async function putProgramOnPath(context: vscode.ExtensionContext): Promise<void> {
  const variables = context.environmentVariableCollection;
  const program = locateProgram(await findProgram(context), context.extensionPath);
  if (!program) return variables.clear();
  const bundled = context.asAbsolutePath(path.join("bin", programName));
  const folder = program === bundled ? path.dirname(bundled) : await linkTo(program, context);
  variables.description = "Adds the replayd command";
  // A login shell may set the PATH anew, so it is added again once the shell has started.
  variables.prepend("PATH", folder + path.delimiter, { applyAtProcessCreation: true, applyAtShellIntegration: true });
}

/** Returns a folder with only a link to a program, which may have another name and neighbours of its own. */
async function linkTo(program: string, context: vscode.ExtensionContext): Promise<string> {
  const name = createHash("sha256").update(program).digest("hex").slice(0, 10);
  const folder = path.join(context.globalStorageUri.fsPath, "programs", name);
  await mkdir(folder, { recursive: true });
  if (process.platform === "win32") {
    // A symbolic link would need special rights.
    await writeFile(path.join(folder, "replayd.cmd"), `@"${program.replaceAll("%", "%%")}" %*\r\n`);
    return folder;
  }
  await symlink(program, path.join(folder, programName)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
  });
  return folder;
}
