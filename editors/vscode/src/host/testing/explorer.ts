import * as vscode from "vscode";
import { Failure } from "../../shared/failure";
import { plainLabel } from "../../shared/plain";
import { sentence } from "../../shared/wording";
import { listRecordings } from "../commands/prompts";
import type { Services } from "../services";
import { Results } from "./results";
import { runTests } from "./runner";

/** A game that is recording changes its file without pause. */
const rescanMs = 500;
/** The files that are worth asking the daemon about. */
const candidateName = /\.(replay|rply|jsonl?|ndjson)(\.gz)?$/i;

/** The workspace's recordings as tests, in their folders. Nothing is looked for until the view or a run asks. */
export class TestExplorer {
  private readonly controller = vscode.tests.createTestController("replayd", "Recordings");
  private readonly results = new Results(this.controller);
  private readonly listeners: { dispose(): unknown }[] = [this.controller];
  private recordings = new Map<string, vscode.TestItem>();
  private scanned?: Promise<void>;
  private waiting?: NodeJS.Timeout;

  constructor(private readonly services: Services) {
    const { controller } = this;
    controller.resolveHandler = () => this.scanned ?? this.scan();
    controller.refreshHandler = () => this.scan();
    const run = (request: vscode.TestRunRequest, token: vscode.CancellationToken) => this.run(request, token);
    controller.createRunProfile("Verify", vscode.TestRunProfileKind.Run, run, true);
  }

  dispose(): void {
    clearTimeout(this.waiting);
    for (const listener of this.listeners) listener.dispose();
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const { include, exclude = [] } = request;
    await (include ? this.scanned : this.scan());
    const isChosen = (test: vscode.TestItem) => (!include || isWithin(test, include)) && !isWithin(test, exclude);
    const tests = [...this.recordings.values()].filter(isChosen);
    await runTests(this.services, this.results, this.controller.createTestRun(request), tests, token);
  }

  /** One after another, so that an older list never replaces a newer. */
  private scan(): Promise<void> {
    if (!this.scanned) this.watch();
    this.scanned = Promise.resolve(this.scanned).then(() => this.list());
    return this.scanned;
  }

  private async list(): Promise<void> {
    try {
      this.show(await listRecordings(this.services));
    } catch (error) {
      const failure = Failure.from(error);
      if (failure.routine) return;
      const item = this.controller.createTestItem("problem", "The recordings cannot be listed");
      item.error = sentence(failure.message);
      this.controller.items.add(item);
    }
  }

  private scanSoon(): void {
    this.waiting ??= setTimeout(() => {
      this.waiting = undefined;
      void this.scan();
    }, rescanMs);
  }

  /** Follows recordings as they come and go. A folder that is moved or deleted gives one event, under its own name. */
  private watch(): void {
    const files = vscode.workspace.createFileSystemWatcher("**/*");
    const changed = (uri: vscode.Uri) => {
      const isKnown = this.recordings.has(uri.toString());
      if (!isKnown && candidateName.test(uri.path) && !isHidden(uri)) this.scanSoon();
    };
    const created = async (uri: vscode.Uri) => {
      changed(uri);
      if (!isHidden(uri) && (await isFolder(uri))) this.scanSoon();
    };
    const deleted = (uri: vscode.Uri) => {
      changed(uri);
      const isGone = (id: string) => `${id}/`.startsWith(`${uri.toString()}/`);
      if ([...this.recordings.keys()].some(isGone)) this.scanSoon();
    };
    this.listeners.push(
      files,
      files.onDidCreate(created),
      files.onDidChange(changed),
      files.onDidDelete(deleted),
      this.services.daemon.reset.on(() => this.scanSoon()),
    );
  }

  /** Items that are still there stay, with their results. */
  private show(uris: vscode.Uri[]): void {
    const kept = new Set<string>();
    const place = (uri: vscode.Uri, path: string[], isFile: boolean): vscode.TestItem => {
      const folder = path.length > 1 ? place(vscode.Uri.joinPath(uri, ".."), path.slice(0, -1), false) : undefined;
      const siblings = folder?.children ?? this.controller.items;
      const id = uri.toString();
      kept.add(id);
      const known = siblings.get(id);
      if (known) return known;
      const item = this.controller.createTestItem(id, plainLabel(path.at(-1) ?? ""), isFile ? uri : undefined);
      siblings.add(item);
      return item;
    };
    const prune = (items: vscode.TestItemCollection) => {
      for (const [id, item] of [...items]) {
        if (kept.has(id)) prune(item.children);
        else items.delete(id);
      }
    };
    const before = [...this.recordings.keys()];
    const pathOf = (uri: vscode.Uri) => vscode.workspace.asRelativePath(uri).split("/");
    this.recordings = new Map(uris.map((uri) => [uri.toString(), place(uri, pathOf(uri), true)]));
    // VS Code would give a deleted item's result to a later file of the same name.
    this.results.outdate(before.filter((id) => !kept.has(id)));
    prune(this.controller.items);
  }
}

function isWithin(item: vscode.TestItem | undefined, chosen: readonly vscode.TestItem[]): boolean {
  return item !== undefined && (chosen.some(({ id }) => id === item.id) || isWithin(item.parent, chosen));
}

function isHidden(uri: vscode.Uri): boolean {
  return /(^|\/)(\.[^/]*|node_modules)\//.test(vscode.workspace.asRelativePath(uri, false));
}

async function isFolder(uri: vscode.Uri): Promise<boolean> {
  const stat = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
  return stat !== undefined && (stat.type & vscode.FileType.Directory) !== 0;
}
