import * as path from "node:path";
import * as vscode from "vscode";
import { runProgram } from "../launch";
import { withProgress } from "../notify";
import type { Services } from "../services";
import { bisect } from "./compare";

interface DemoFiles {
  sound: string;
  faulty: string;
  faultyBuild: string[];
}

/** Records one match on a sound and a faulty build, outside the workspace, and compares the two. */
export async function tryDemo(services: Services): Promise<void> {
  const dir = path.join(services.context.globalStorageUri.fsPath, "demo");
  const { sound, faulty, faultyBuild } = await withProgress("Recording the demo", ({ signal }) =>
    runProgram<DemoFiles>(services.context, ["demo", "--force", "--dir", dir], signal),
  );
  const others = [vscode.Uri.file(faulty).toString()];
  await bisect(services, vscode.Uri.file(sound), { others, against: { command: faultyBuild, builtIn: true } });
}
