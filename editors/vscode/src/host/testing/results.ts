import * as vscode from "vscode";

/** The tests whose results still hold. A test's id is its file's URI. */
export class Results {
  private readonly current = new Map<string, vscode.TestItem>();

  constructor(private readonly controller: vscode.TestController) {}

  add(test: vscode.TestItem): void {
    this.current.set(test.id, test);
  }

  /** For tests that are about to run again. */
  forget(tests: vscode.TestItem[]): void {
    for (const test of tests) this.current.delete(test.id);
  }

  /** VS Code shows an outdated result only a little paler, and still counts it, so it is replaced with a skip. */
  outdate(ids: string[]): void {
    const tests = ids.flatMap((id) => this.current.get(id) ?? []);
    if (tests.length === 0) return;
    this.forget(tests);
    this.controller.invalidateTestResults(tests);
    const request = new vscode.TestRunRequest(tests, undefined, undefined, false, true);
    const run = this.controller.createTestRun(request, "Changed since they ran", false);
    for (const test of tests) run.skipped(test);
    run.end();
  }
}
