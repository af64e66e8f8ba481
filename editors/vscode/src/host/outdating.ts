// The daemon knows which files a result rests on, and says when one of them has changed.

import * as vscode from "vscode";
import type { CallOptions } from "../shared/bridge";
import type { VerifiedRecording } from "../shared/protocol";
import type { Connection } from "./connection";
import type { Environment } from "./session";

/** Hears which recordings' results, or failures to open, no longer hold. The URIs are spelt as VS Code does. */
export function onDidOutdate(connection: Connection, listener: (uris: string[]) => void): { dispose(): void } {
  return connection.notified.on(({ method, params }) => {
    if (method === "replay/didOutdate") listener(params.uris.map((uri) => vscode.Uri.parse(uri).toString()));
  });
}

export interface Verification {
  uris: string[];
  ignoreVersion?: boolean;
  onResult: (uri: vscode.Uri, result: VerifiedRecording) => void;
  /** Gets each result's URI once, when what it checked has changed or is no longer watched. */
  onOutdated: (uris: string[]) => void;
}

/** Verifies files and folders, and follows the results for as long as they hold. */
export async function verifyAndWatch(
  environment: Environment,
  { uris, ignoreVersion, onResult, onOutdated }: Verification,
  options: CallOptions,
): Promise<void> {
  const connection = await environment.daemon.connect();
  const holding = new Set<string>();
  let verifying = true;

  function outdate(changed: string[]): void {
    const outdated = changed.filter((uri) => holding.delete(uri));
    if (outdated.length > 0) onOutdated(outdated);
    if (!verifying && holding.size === 0) listener.dispose();
  }

  function take(result: VerifiedRecording): void {
    const uri = vscode.Uri.parse(result.uri);
    holding.add(uri.toString());
    onResult(uri, result);
  }

  const listener = onDidOutdate(connection, outdate);
  void connection.exited.then(() => outdate([...holding]));
  try {
    const params = { uris, ignoreVersion, watch: true, poll: environment.poll() };
    await connection.request("replay/verify", params, { ...options, onPartial: (part) => part.results.forEach(take) });
  } finally {
    verifying = false;
    outdate([]);
  }
}
