import * as vscode from "vscode";
import { debugAtOrigin } from "../debug/ownCode";
import { reportingErrors } from "../notify";
import type { Services } from "../services";
import { OriginMarks } from "./marks";
import { showBuiltInSource } from "./places";

export function registerBlame(services: Services): vscode.Disposable[] {
  const debugLine = (uri: vscode.Uri) => reportingErrors(() => debugAtOrigin(services, uri));
  return [
    new OriginMarks(services.editors),
    showBuiltInSource(services.context),
    vscode.commands.registerCommand("replayd.debugLine", debugLine),
  ];
}
