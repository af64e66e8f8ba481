import * as vscode from "vscode";
import { Failure } from "../../shared/failure";
import { activeRecording, chooseRecording, requireTrust } from "../commands/prompts";
import { reportingErrors } from "../notify";
import type { Services } from "../services";
import { DaemonAdapter } from "./adapter";
import { Configurations, launchFor } from "./configuration";
import { keepFrameSelected } from "./frame";
import { allowBreakpointsInListings } from "./listing";
import { debugType } from "./messages";
import { debugInOwnCode } from "./ownCode";
import { SessionView } from "./view";

export function registerDebugging(services: Services): vscode.Disposable[] {
  const views = new Map<string | undefined, SessionView>();
  const activeView = () => views.get(vscode.debug.activeDebugSession?.id) ?? [...views.values()].at(-1);

  let lastShown: string | undefined;
  /** The user may have gone to a source file, to set a breakpoint. */
  const atHand = () => {
    const last = lastShown === undefined ? undefined : vscode.Uri.parse(lastShown);
    return activeRecording(services) ?? activeView()?.uri ?? (last && services.editors.find(last) && last);
  };
  const onRecording = (handle: (uri: vscode.Uri) => Promise<unknown>) => async (clicked: unknown) => {
    if (!requireTrust()) return;
    const uri =
      clicked instanceof vscode.Uri
        ? clicked
        : (atHand() ?? (await chooseRecording(services, "Choose a recording to debug")));
    if (uri) await handle(uri);
  };
  const commands: Record<string, (clicked: unknown) => unknown> = {
    // With no folder, commands run where the daemon runs them.
    debug: onRecording(async (uri) => vscode.debug.startDebugging(undefined, await launchFor(services, uri))),
    debugDivergence: onRecording((uri) => debugInOwnCode(services, uri)),
    debugStep: onRecording(async (uri) => {
      const debugged = [...views.values()].find((view) => view.uri.toString() === uri.toString());
      const step = services.editors.find(uri)?.session.state.status?.step ?? debugged?.step;
      await debugInOwnCode(services, uri, step);
    }),
    showListing() {
      const view = activeView();
      if (!view)
        throw Failure.of("request", "the input listing belongs to a debug session. Press F5 on a recording first.");
      return view.listing.show();
    },
  };

  const configurations = new Configurations(services);
  return [
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`replayd.${name}`, (clicked: unknown) => reportingErrors(() => run(clicked))),
    ),
    services.editors.changed.on(() => (lastShown = services.editors.active?.session.uri ?? lastShown)),
    allowBreakpointsInListings(),
    keepFrameSelected(),
    vscode.debug.registerDebugConfigurationProvider(debugType, configurations),
    vscode.debug.registerDebugAdapterDescriptorFactory(debugType, {
      async createDebugAdapterDescriptor() {
        const adapter = await DaemonAdapter.start(await services.daemon.connect(), services.poll());
        return new vscode.DebugAdapterInlineImplementation(adapter);
      },
    }),
    vscode.debug.registerDebugAdapterTrackerFactory(debugType, {
      createDebugAdapterTracker(session) {
        const view = new SessionView(session, services.editors);
        views.get(session.id)?.dispose();
        views.set(session.id, view);
        return view;
      },
    }),
    vscode.debug.onDidTerminateDebugSession(({ id }) => {
      views.get(id)?.dispose();
      views.delete(id);
    }),
  ];
}
