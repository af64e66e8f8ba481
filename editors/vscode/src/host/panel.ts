import * as vscode from "vscode";
import { Responder, type CallOptions } from "../shared/bridge";
import { Failure, type EditorProblem } from "../shared/failure";
import { comparisonMethods, playerMethods } from "../shared/messages";
import type { Calls, EditorCalls, FromWebview, HostAction, ViewAction } from "../shared/messages";
import { showPlace } from "./blame/places";
import { exportPlot } from "./commands/exportPlot";
import { Feed } from "./feed";
import { editorPage } from "./html";
import type { Session } from "./session";

/** Carries out a button of the webview. */
export type ActionHandler = (session: Session, action: HostAction, problem?: EditorProblem) => Promise<void>;

type Handlers = {
  [M in keyof EditorCalls]: (
    params: EditorCalls[M]["params"],
    options: CallOptions,
  ) => EditorCalls[M]["result"] | PromiseLike<EditorCalls[M]["result"]>;
};

/** Joins one webview to its session. A hidden webview loses its page, and says that it is ready again when shown. */
export class Panel {
  /** Whether a page is known to be listening. */
  private ready = false;
  private disposed = false;
  private readonly waitingActions: ViewAction[] = [];
  private readonly feed = new Feed(
    () => this.session.state,
    (message) => this.disposed || void this.view.webview.postMessage(message),
  );
  private readonly responder = new Responder(
    (reply) => this.feed.send(reply),
    (method, params, options) => this.handle(method, params, options),
  );
  private readonly handlers: Handlers = {
    "editor/ready": () => this.feed.changed("state"),
    "editor/act": ({ action, problem }) => this.act(this.session, action, problem),
    "editor/showPlace": ({ index }) => showPlace(this, index),
    "editor/inputs": ({ step }, options) => this.session.inputs(step, options),
    "editor/sides": (_, options) => this.session.sideInfos(options),
    "editor/exportPlot": (figure) => exportPlot(this.session, figure),
    "editor/copy": ({ text }) => vscode.env.clipboard.writeText(text),
  };

  constructor(
    readonly view: vscode.WebviewPanel,
    readonly session: Session,
    extensionUri: vscode.Uri,
    private readonly act: ActionHandler,
  ) {
    const assets = vscode.Uri.joinPath(extensionUri, "dist", "webview");
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    const listeners = [
      view.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message)),
      view.onDidChangeViewState(() => view.visible || this.hidden()),
      session.changed.on(() => this.feed.changed("state")),
      session.moved.on(() => this.feed.changed("status")),
      session.logged.on(() => this.feed.send({ kind: "logged" })),
    ];
    view.onDidDispose(() => {
      this.disposed = true;
      this.responder.cancelAll();
      for (const listener of listeners) listener.dispose();
    });
    view.webview.html = editorPage(view.webview, assets);
  }

  perform(action: ViewAction): void {
    if (this.ready) this.feed.send({ kind: "action", action });
    else this.waitingActions.push(action);
  }

  private receive(message: FromWebview): void {
    if (message.kind === "drawn") return this.feed.drawn();
    void this.responder.receive(message);
    this.ready = this.view.visible;
    for (const action of this.waitingActions.splice(0)) this.perform(action);
  }

  private hidden(): void {
    this.ready = false;
    this.responder.cancelAll();
    if (this.session.state.status?.playing) this.session.request("replay/pause", {}).catch(() => undefined);
  }

  private handle(method: string, params: unknown, options: CallOptions): unknown {
    const forwarded = [...playerMethods, ...comparisonMethods].find((name) => name === method);
    if (forwarded) return this.session.request(forwarded, params as Calls[typeof forwarded]["params"], options);
    if (!Object.hasOwn(this.handlers, method)) throw Failure.of("request", `there is no method ${method}`);
    return this.handlers[method as keyof Handlers](params as never, options);
  }
}
