import type * as vscode from "vscode";
import type { Daemon } from "./daemon";
import type { Editors } from "./editors";
import type { Problems } from "./problems";
import type { Environment } from "./session";

/** What commands and other features are built on. */
export interface Services extends Environment {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  daemon: Daemon;
  editors: Editors;
  problems: Problems;
}
