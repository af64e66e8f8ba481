import type { EditorProblem } from "./failure";
import type { HostAction } from "./messages";
import type { Note, NoteRemedy } from "./protocol";

/** The target's log is the webview's own to show. */
export interface Button<Action = HostAction | "showTargetLog"> {
  label: string;
  action: Action;
}

const runAgain: Button = { label: "Run Again", action: "runAgain" };
const openAsText: Button = { label: "Open as Text", action: "openAsText" };
const compareWithFile: Button = { label: "Compare with Another File", action: "compareWithFile" };
const openConfig: Button = { label: "Open replayd.json", action: "openConfig" };

/** Whether a remedy is an option for reading a log, which the editor sets in replayd.json. */
export function setsLogOption(remedy: NoteRemedy | undefined): boolean {
  return remedy?.action.startsWith("log.") ?? false;
}

/** The button that carries out a remedy of the daemon's, if the editor can. */
export function buttonFor(remedy: NoteRemedy | undefined): Button<HostAction> | undefined {
  if (setsLogOption(remedy)) return { label: "Set in replayd.json…", action: "configureLog" };
  switch (remedy?.action) {
    case "shift":
      return { label: remedy.value === undefined ? "Shift…" : `Shift by ${remedy.value}`, action: "shiftLog" };
    case "doctor":
      return { label: "Find the Cause", action: "runDoctor" };
    case "against":
      return { label: "Compare with a Second Build", action: "compareWithBuild" };
    case "timeout":
      return { label: "Open Settings", action: "openSettings" };
    default:
      return undefined;
  }
}

/** The buttons to offer for a problem, the likeliest first. */
export function buttonsFor({ kind, remedy, path }: EditorProblem, trusted: boolean): Button[] {
  const advised = buttonFor(remedy);
  if (!advised) return buttonsForKind(kind, trusted);
  if (setsLogOption(remedy)) return path ? [advised, openAsText] : [advised];
  return [advised, ...buttonsForKind(kind, trusted)];
}

function buttonsForKind(kind: EditorProblem["kind"], trusted: boolean): Button[] {
  const trust: Button = { label: "Manage Workspace Trust", action: "manageTrust" };
  switch (kind) {
    case "log":
      return [compareWithFile];
    case "noTarget":
      return [trusted ? { label: "Set Up a Target", action: "setUpTarget" } : trust, compareWithFile];
    case "untrusted":
      return [trusted ? { label: "Allow…", action: "allowConfig" } : trust, openConfig];
    case "config":
      return [openConfig];
    case "version":
      return [{ label: "Run It Anyway", action: "ignoreVersion" }, openConfig];
    case "modified":
    case "build":
      return [runAgain, openConfig];
    case "target":
    case "nondeterministic":
      return [runAgain, { label: "Show Log", action: "showTargetLog" }, openConfig];
    case "file":
    case "noFailure":
    case "loss":
    case "tooLong":
    case "exists":
    case "request":
      return [openAsText, { label: "Try Again", action: "runAgain" }];
    case "daemon":
      return [
        { label: "Restart Daemon", action: "restartDaemon" },
        { label: "Show Daemon Log", action: "showDaemonLog" },
        { label: "Open Settings", action: "openSettings" },
      ];
  }
}

/** Pairs each worded note with its remedy, in the form that buttons pass to the host. */
export function asProblems(messages: string[] = [], details: Note[] = []): EditorProblem[] {
  return messages.map((message, index) => ({ kind: "request", message, remedy: details[index]?.remedy }));
}
