import * as vscode from "vscode";
import { Failure } from "../../shared/failure";
import { visible, visibleLine } from "../../shared/plain";
import type { VerifiedRecording } from "../../shared/protocol";
import { explain, notChecked } from "../../shared/wording";
import { verifyAndWatch } from "../outdating";
import type { Services } from "../services";
import { divergenceMessage, uncheckedMessage } from "./outcome";
import type { Results } from "./results";

/** Verifies the recordings, and ends the run. A test's id is its file's URI. */
export async function runTests(
  services: Services,
  results: Results,
  run: vscode.TestRun,
  tests: vscode.TestItem[],
  token: vscode.CancellationToken,
): Promise<void> {
  const cancelled = new AbortController();
  const listeners = [token, run.token].map((each) => each.onCancellationRequested(() => cancelled.abort()));
  if (token.isCancellationRequested) cancelled.abort();
  const waiting = new Map(tests.map((test) => [test.id, test]));
  results.forget(tests);

  function show(uri: vscode.Uri, result: VerifiedRecording): void {
    const test = waiting.get(uri.toString());
    if (!test) return;
    waiting.delete(test.id);
    const { name, status, verdict } = result;
    const duration = 1000 * result.seconds;
    // The output is shown in a terminal.
    run.appendOutput(`${visibleLine(name)}: ${verdict?.headline ?? notChecked}\r\n`, undefined, test);
    results.add(test);
    if (status === "passed") run.passed(test, duration);
    else if (status === "diverged" && verdict) run.failed(test, divergenceMessage(uri, verdict), duration);
    else run.errored(test, uncheckedMessage(result, services.trusted()), duration);
  }

  try {
    if (tests.length === 0) return;
    for (const test of tests) run.started(test);
    const onOutdated = (ids: string[]) => results.outdate(ids);
    const verification = { uris: [...waiting.keys()], onResult: show, onOutdated };
    await verifyAndWatch(services, verification, { signal: cancelled.signal });
  } catch (error) {
    const why = new vscode.TestMessage(visible(explain(Failure.from(error).problem, services.trusted())));
    for (const test of waiting.values()) {
      if (cancelled.signal.aborted) run.skipped(test);
      else run.errored(test, why);
    }
  } finally {
    for (const listener of listeners) listener.dispose();
    run.end();
  }
}
