import * as path from "node:path";
import * as vscode from "vscode";
import { activeRecording, chooseRecording } from "../commands/prompts";
import { describeLaunch } from "../launch";
import type { Services } from "../services";
import { debugType } from "./messages";

const plainLaunch = { type: debugType, request: "launch", name: "Debug the open recording" };

/** Starts where the recording's editor stands. The daemon gives the session the editor's comparison. */
export async function launchFor({ editors }: Services, uri: vscode.Uri): Promise<vscode.DebugConfiguration> {
  const session = editors.find(uri)?.session;
  await session?.ready();
  return {
    ...plainLaunch,
    name: path.basename(uri.fsPath),
    recording: uri.fsPath,
    step: session?.state.status?.step,
    stopOnEntry: true,
    ignoreVersion: session?.memory.ignoreVersion,
  };
}

/** Completes launch configurations. The adapter judges them. */
export class Configurations implements vscode.DebugConfigurationProvider {
  constructor(private readonly services: Services) {}

  provideDebugConfigurations(): vscode.DebugConfiguration[] {
    return [plainLaunch];
  }

  async resolveDebugConfigurationWithSubstitutedVariables(
    folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): Promise<vscode.DebugConfiguration | undefined> {
    const config = await this.withRecording(given);
    if (!config) return undefined;
    const { cwd: daemonCwd } = await describeLaunch(this.services.context);
    const base = folder?.uri.fsPath ?? daemonCwd;
    const cwd = path.resolve(base, pathIn(config, "cwd") ?? ".");
    return {
      source: "none",
      // The Debug Console would take a third of the editor's height.
      internalConsoleOptions: "neverOpen",
      ...config,
      cwd,
      recording: path.resolve(cwd, pathIn(config, "recording") ?? ""),
    };
  }

  /** With no launch.json, VS Code passes an empty configuration. */
  resolveDebugConfiguration(
    _: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): vscode.DebugConfiguration {
    return given.request ? given : { ...given, ...plainLaunch };
  }

  private async withRecording(given: vscode.DebugConfiguration): Promise<vscode.DebugConfiguration | undefined> {
    if (given.recording !== undefined) return given;
    const uri = activeRecording(this.services) ?? (await chooseRecording(this.services, "Choose a recording to debug"));
    if (!uri) return undefined;
    return { ...(await launchFor(this.services, uri)), ...given };
  }
}

function pathIn(config: vscode.DebugConfiguration, name: string): string | undefined {
  const value: unknown = config[name];
  if (value === undefined || (typeof value === "string" && value !== "")) return value;
  throw new Error(`In the launch configuration, "${name}" must be a path, not ${JSON.stringify(value)}.`);
}
