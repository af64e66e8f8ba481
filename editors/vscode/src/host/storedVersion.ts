import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { RecordingDocument, type DocumentServices } from "./document";
import type { Session } from "./session";

/**
 * A recording that is not on disk, such as a version from Source Control. The daemon reads
 * only files, so it gets a copy. That is compared with the file of the same path, if there is one.
 */
export class StoredVersion implements vscode.CustomDocument {
  readonly session: Session;
  private readonly document: RecordingDocument;
  private copying = Promise.resolve();

  private constructor(
    readonly uri: vscode.Uri,
    private readonly copy: string,
    services: DocumentServices,
  ) {
    this.document = new RecordingDocument(vscode.Uri.file(copy), services);
    this.session = this.document.session;
  }

  static async open(uri: vscode.Uri, services: DocumentServices): Promise<StoredVersion> {
    const storage = services.context.storageUri ?? services.context.globalStorageUri;
    const folder = createHash("sha256").update(uri.toString()).digest("hex").slice(0, 16);
    // The version goes before the extensions, which may say what the format is.
    const name = path.basename(uri.fsPath).replace(/(?=\.)|$/, ` (${versionOf(uri)})`);
    const copy = path.join(storage.fsPath, "versions", folder, name);
    await updateCopy(uri, copy);
    const version = new StoredVersion(uri, copy, services);
    if (existsSync(uri.fsPath)) await version.session.compare({ others: [vscode.Uri.file(uri.fsPath).toString()] });
    return version;
  }

  /** What a name such as HEAD stands for changes. If it now stands for nothing, the copy stays. */
  refresh(): void {
    this.copying = this.copying.then(() => updateCopy(this.uri, this.copy)).catch(() => undefined);
  }

  dispose(): void {
    this.document.dispose();
    const remove = () => rm(path.dirname(this.copy), { recursive: true, force: true });
    // A copy that is left behind is used again.
    this.copying.then(remove).catch(() => undefined);
  }
}

async function updateCopy(uri: vscode.Uri, copy: string): Promise<void> {
  const content = await vscode.workspace.fs.readFile(uri);
  if (existsSync(copy) && (await readFile(copy)).equals(content)) return;
  await mkdir(path.dirname(copy), { recursive: true });
  await writeFile(`${copy}.tmp`, content);
  await rename(`${copy}.tmp`, copy);
}

function versionOf({ scheme, query }: vscode.Uri): string {
  if (scheme !== "git") return scheme;
  const { ref = "" } = JSON.parse(query) as { ref?: string };
  if (ref === "" || ref === "~") return "Index";
  return ref.replace(/^([0-9a-f]{7})[0-9a-f]{33,}/, "$1").replace(/[^\w~^-]/g, "-");
}
