import * as vscode from "vscode";
import type { Services } from "../services";
import { compareSelected } from "./compare";

/** Asks for two logs or dumps, which may be anywhere on the disk, and compares them. */
export async function compareLogs(services: Services): Promise<void> {
  const [first] = (await vscode.window.showOpenDialog({ title: "The First Log or Dump" })) ?? [];
  if (!first) return;
  const options = { title: "The Second Log or Dump", defaultUri: vscode.Uri.joinPath(first, "..") };
  const [second] = (await vscode.window.showOpenDialog(options)) ?? [];
  if (second) await compareSelected(services, [first, second]);
}
