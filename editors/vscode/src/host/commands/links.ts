import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { Failure, type EditorProblem } from "../../shared/failure";
import { plainText } from "../../shared/plain";
import type { ConvertParams, ConvertResult, Edits } from "../../shared/protocol";
import { sentence } from "../../shared/wording";
import { offer, withProgress } from "../notify";
import type { Services } from "../services";

type Change = Omit<ConvertParams, "uri" | "text">;

/** Far too long for a URL, but it can still be pasted into a file or a ticket. */
const longestLink = 1_000_000;
const noLimit = 2 ** 31 - 1;
const noLink = "no link was found on the clipboard. Copy one that starts with replayd1- first";

export async function openLink(services: Services): Promise<void> {
  const text = await vscode.env.clipboard.readText();
  if (text.trim() === "") throw new Error(noLink);
  const uri = await saveLink(services, text).catch((error: unknown) => {
    const { code, kind } = Failure.from(error).problem;
    // Ordinary text is in no format, or passes for a log.
    throw code === "unknownFormat" || kind === "log" ? new Error(noLink) : error;
  });
  const { session } = await services.editors.open(uri);
  await session.ready();
  const { status, info, trusted } = session.state;
  if (!info || !trusted || status?.noTarget?.kind !== "noTarget") return;
  const why = info.target.name ? "This link names no target of this workspace" : "This link does not name its target";
  const message = `${why}, so it is shown as recorded. A copy in the workspace is treated as your own.`;
  offer("information", message, "Save a Copy…", () => saveCopy(services, uri));
}

async function saveCopy(services: Services, uri: vscode.Uri): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.joinPath(uri, "..", "..");
  const copy = await askWhere(vscode.Uri.joinPath(folder, path.basename(uri.fsPath)));
  if (!copy) return;
  await convert(services, uri, chosenOutput(copy));
  await services.editors.open(copy);
}

/** The file is kept in the format of a link, for which the daemon picks a target only by its name. */
async function saveLink({ context, daemon }: Services, text: string): Promise<vscode.Uri> {
  const folder = path.join(context.globalStorageUri.fsPath, "links");
  await mkdir(folder, { recursive: true });
  const digest = createHash("sha256").update(text.trim()).digest("hex");
  const uri = vscode.Uri.file(path.join(folder, `link-${digest.slice(0, 10)}.replay`));
  // The name comes from the text, so a file that has it holds this same link.
  const connection = await daemon.connect();
  await connection.request("replay/convert", {
    text,
    name: "the clipboard",
    output: uri.toString(),
    force: true,
    format: "link",
    maxLength: noLimit,
  });
  return uri;
}

export async function copyLink(services: Services, uri: vscode.Uri): Promise<void> {
  const written = await convert(services, uri, {}).catch(async (error: unknown) => {
    const { problem } = Failure.from(error);
    if (problem.kind !== "tooLong") throw error;
    const change = await chooseRemedy(problem, uri);
    return change && convert(services, uri, change);
  });
  if (!written) return;
  const { text, firstStep, lastStep, notes, warnings, check } = written;
  if (text) await vscode.env.clipboard.writeText(text);
  const steps = `steps ${firstStep} to ${lastStep}`;
  const done = text ? `Copied ${steps} as a link of ${text.length} characters` : `Saved ${steps}`;
  const message = plainText([done, ...warnings, ...notes].map(sentence).join(". "));
  if (check === "diverges" || warnings.length > 0) void vscode.window.showWarningMessage(message);
  else void vscode.window.showInformationMessage(message);
}

function convert({ daemon, editors }: Services, uri: vscode.Uri, change: Change): Promise<ConvertResult> {
  const ignoreVersion = editors.find(uri)?.session.memory.ignoreVersion;
  return withProgress(`Packing ${path.basename(uri.fsPath)}`, async (options) => {
    const connection = await daemon.connect();
    return connection.request("replay/convert", { uri: uri.toString(), ignoreVersion, ...change }, options);
  });
}

async function chooseRemedy({ text = "", remedies = [] }: EditorProblem, uri: vscode.Uri): Promise<Change | undefined> {
  const trims = remedies.map(({ keeps, edits }) => ({
    label: `Keep ${keeps}`,
    detail: describeDropped(edits),
    change: { edits },
  }));
  const items: (vscode.QuickPickItem & { change?: Change })[] = [
    ...trims,
    {
      label: "Copy the long link",
      detail: "It is too long for most URLs, but can be pasted as text",
      change: { maxLength: longestLink },
    },
    { label: "Save as a .replay file…", detail: "It keeps everything" },
  ];
  const options = { title: sentence(text), placeHolder: "Choose what to share", ignoreFocusOut: true };
  const picked = await vscode.window.showQuickPick(items, options);
  if (!picked || picked.change) return picked?.change;
  const to = await askWhere(uri.with({ path: `${uri.path.replace(/(\.replay)?(\.\w+)?$/i, "")}.shared.replay` }));
  return to && { ...chosenOutput(to), format: "replay" };
}

function describeDropped({ dropKeyframes, dropStates, dropParts }: Edits): string | undefined {
  const names = [dropKeyframes && "keyframes", dropStates && "states", dropParts && "checksums of parts"];
  const dropped = names.filter(Boolean);
  return dropped.length > 0 ? `Leaves out ${dropped.join(", ")}` : undefined;
}

/** The save dialog has asked before replacing a file that exists. One that appears later is kept. */
function chosenOutput(uri: vscode.Uri): Change {
  return { output: uri.toString(), force: existsSync(uri.fsPath) };
}

function askWhere(defaultUri: vscode.Uri): Thenable<vscode.Uri | undefined> {
  return vscode.window.showSaveDialog({ title: "Save the Recording", defaultUri, filters: { Recording: ["replay"] } });
}
