import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { Failure } from "../../shared/failure";
import { plainLabel, plainText } from "../../shared/plain";
import type { Requests } from "../../shared/protocol";
import { explain, plural, sentence } from "../../shared/wording";
import { withProgress } from "../notify";
import type { Services } from "../services";
import type { Session } from "../session";
import { bisect } from "./compare";
import { askForBuild, requireTrust } from "./prompts";

type Wanted = Pick<Requests["replay/minimize"]["params"], "against" | "when">;
type Result = Requests["replay/minimize"]["result"];

const title = "Minimize Recording";
const lastExpressionKey = "last expression to minimize for";

/** The paths that running searches will write when they end. */
const pendingOutputs = new Set<string>();

/** Shrinks a recording into a new file beside it, and opens that at the failure. */
export async function minimize(services: Services, uri: vscode.Uri): Promise<void> {
  if (!requireTrust()) return;
  const { session } = await services.editors.open(uri);
  await session.ready();
  const problem = session.state.failure ?? session.state.status?.noTarget;
  if (problem) throw new Error(`minimizing runs the recording, which needs its target. ${explain(problem, true)}`);
  const wanted = await chooseFailure(services, session);
  if (!wanted) return;
  const { to, result } = await shrink(session, uri, wanted);
  announce(path.basename(to.fsPath), result);
  if (wanted.against) return bisect(services, to, { against: wanted.against });
  const shrunk = await services.editors.open(to);
  if (!result) return;
  // A target that crashes never reaches the result's step.
  const step = wanted.when ? result.step : result.step - 1;
  await shrunk.session.request("replay/seek", { step });
}

interface Shrunk {
  to: vscode.Uri;
  /** It is missing if the search was cancelled. */
  result?: Result;
}

async function shrink(session: Session, uri: vscode.Uri, wanted: Wanted): Promise<Shrunk> {
  const to = unusedName(uri);
  pendingOutputs.add(to.fsPath);
  try {
    const result = await withProgress(`Minimizing ${session.state.name}`, (options) =>
      session.withPlayer((connection, player) =>
        connection.request("replay/minimize", { player, output: to.toString(), ...wanted }, options),
      ),
    );
    return { to, result };
  } catch (error) {
    const failure = Failure.from(error);
    const written = existsSync(to.fsPath);
    // Another window or program took the name meanwhile.
    if (failure.problem.kind === "exists" && written) return await shrink(session, uri, wanted);
    // Once the failure has been confirmed, cancelling writes the best so far.
    if (failure.routine && written) return { to };
    throw error;
  } finally {
    pendingOutputs.delete(to.fsPath);
  }
}

async function chooseFailure(services: Services, session: Session): Promise<Wanted | undefined> {
  const { workspaceState } = services.context;
  const current = session.memory.comparison.others?.length ? undefined : session.memory.comparison.against;
  const build = async () => {
    const against = await askForBuild(services, "Minimize against a Second Build");
    return against && { against };
  };
  const expression = async () => {
    const when = await vscode.window.showInputBox({
      title: "Minimize for an Expression",
      prompt: "An expression that holds at some step of the failure.",
      placeHolder: "state.players[id=1].health < 0",
      value: workspaceState.get<string>(lastExpressionKey),
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() ? undefined : "Give an expression."),
    });
    if (when) await workspaceState.update(lastExpressionKey, when);
    return when ? { when } : undefined;
  };
  const items: (vscode.QuickPickItem & { ask: () => Wanted | Promise<Wanted | undefined> })[] = [
    { label: "A second build differs…", detail: "It diverges from the target at some step", ask: build },
    { label: "An expression holds…", detail: "It is true of the state at some step", ask: expression },
    { label: "The target crashes", detail: "It ends or hangs before the recording does", ask: () => ({}) },
  ];
  if (current) {
    const { command } = current;
    const detail = plainLabel(command.join(" "));
    items.unshift({ label: "The build being compared differs", detail, ask: () => ({ against: { command } }) });
  }
  const placeHolder = "Which failure should the result still show?";
  return (await vscode.window.showQuickPick(items, { title, placeHolder }))?.ask();
}

function unusedName(uri: vscode.Uri): vscode.Uri {
  const stem = uri.path.replace(/(\.min(-\d+)?)?(\.replay)?(\.\w+)?(\.gz)?$/i, "");
  for (let number = 1; ; number++) {
    const candidate = uri.with({ path: `${stem}.min${number > 1 ? `-${number}` : ""}.replay.jsonl` });
    if (!pendingOutputs.has(candidate.fsPath) && !existsSync(candidate.fsPath)) return candidate;
  }
}

function announce(name: string, result: Result | undefined): void {
  const stopped = !result || result.interrupted ? "Cancelled, so this is only the best so far. " : "";
  const parts = result ? describeResult(name, result) : [`Wrote ${name}`];
  const message = plainText(`${stopped}${parts.map((part) => sentence(part).replace(/\.$/, "")).join(". ")}.`);
  if (stopped || result?.warnings.length) void vscode.window.showWarningMessage(message);
  else void vscode.window.showInformationMessage(message);
}

function describeResult(name: string, result: Result): string[] {
  const size = ({ inputs, steps }: Result["original"]) => `${plural(inputs, "input")} in ${plural(steps, "step")}`;
  const [failure = ""] = result.failure.split("\n");
  return [`Wrote ${name}: ${size(result)}, from ${size(result.original)}`, failure, ...result.warnings];
}
