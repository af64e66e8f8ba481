// What the extension host and the webview say to each other.

import type { CallMessage, ReplyMessage } from "./bridge";
import type { EditorProblem } from "./failure";
import type {
  BlameResult, Change, HostInfo, PairedInputs, PlotRequest, Requests, SideLetter, Status, Theme, Verdict,
} from "./protocol";

/** All that the editor knows of one recording. None of it grows with the recording's length. */
export interface SessionState {
  name: string;
  trusted: boolean;
  /** Rises whenever earlier answers may no longer hold. */
  epoch: number;
  /** Absent until the file has been opened. */
  status?: Status;
  info?: HostInfo;
  /** Why the file could not be opened. */
  failure?: EditorProblem;
  /** What the user chose to compare with; absent for the file against its own target. */
  comparedWith?: string;
  /** One of the other files is a checksum log. */
  comparesLogs?: boolean;
  /** The files of the verdict's sides a and b, as indexes in the answer to `editor/sides`. */
  sideFiles?: [number, number];
  /** The side that the playhead's own run is, if it is one. */
  playheadSide?: SideLetter;
  check: CheckState;
  doctor?: DoctorState;
  blame?: AnalysisState<BlameResult>;
}

export interface CheckState {
  /** While this is true, the verdict is of an earlier revision. */
  running: boolean;
  cancellable?: boolean;
  progress?: string;
  cancelled?: boolean;
  verdict?: Verdict;
  problem?: EditorProblem;
  /** What the last reload did to the divergence. */
  change?: Change;
  previousStep?: number;
}

export type Report = Requests["replay/doctor"]["result"];

export type DoctorState = AnalysisState<Report>;

export interface AnalysisState<Report> {
  running: boolean;
  progress?: string;
  cancelled?: boolean;
  problem?: EditorProblem;
  report?: Report;
  /** The recording or the target has changed since the report was made. */
  outdated?: boolean;
}

/** Requests about the editor's own player, which the host passes on. */
export const playerMethods = [
  "replay/step", "replay/seek", "replay/frame", "replay/play", "replay/pause", "replay/speed", "replay/loop",
  "replay/follow", "replay/checksum", "replay/tree", "replay/draw", "replay/log",
] as const;

/** Requests to which the host also adds the sides of the comparison. */
export const comparisonMethods = ["replay/diff", "replay/diffTree", "replay/diffChecksums", "replay/plot"] as const;

export type ForwardedMethod = (typeof playerMethods)[number] | (typeof comparisonMethods)[number];

/** A request's params without those that name players and commands, which only the host may do. */
type OwnParams<M extends keyof Requests> = Omit<Requests[M]["params"], "player" | "other" | "others" | "against">;

export interface SideInfo {
  name: string;
  info: HostInfo;
}

export interface EditorCalls {
  "editor/sides": { params: null; result: SideInfo[] };
  "editor/ready": { params: null; result: void };
  "editor/act": { params: { action: HostAction; problem?: EditorProblem }; result: void };
  /** The index is one of `placesOf` the session's origin. */
  "editor/showPlace": { params: { index: number }; result: void };
  /** Those of the verdict's sides, or else the recording's own on both. */
  "editor/inputs": { params: { step: number }; result: PairedInputs };
  "editor/exportPlot": { params: PlotRequest & { theme: Theme }; result: void };
  "editor/copy": { params: { text: string }; result: void };
}

export type Calls = EditorCalls & {
  [M in ForwardedMethod]: { params: OwnParams<M>; result: Requests[M]["result"] };
};

/** What a button in the webview can ask the host to do. */
export type HostAction =
  | "runAgain" | "cancelCheck" | "compareWithFile" | "compareWithBuild" | "stopComparing"
  | "runDoctor" | "cancelDoctor"
  | "setUpTarget" | "manageTrust" | "allowConfig" | "openConfig" | "configureLog" | "shiftLog"
  | "ignoreVersion" | "openAsText"
  | "openLines" | "debugStep" | "debugDivergence" | "findLine" | "forgetLine" | "debugLine"
  | "restartDaemon" | "showDaemonLog" | "openSettings";

/** What a key, a button or a command can ask the webview to do. Each is also the command `replayd.NAME`. */
export const viewActions = [
  "playPause", "stepForward", "stepBack", "frameForward", "frameBack", "goToStart", "goToEnd", "goToStep",
  "goToDivergence", "faster", "slower", "toggleLoop", "toggleFollow", "exportPlot", "showDoctor",
] as const;

export type ViewAction = (typeof viewActions)[number];

/** The page says "drawn" after each frame in which it has shown a new state or status. */
export type FromWebview = CallMessage | { kind: "drawn" };

export type ToWebview =
  | ReplyMessage
  | { kind: "state"; state: SessionState }
  | { kind: "status"; status: Status }
  | { kind: "logged" }
  | { kind: "action"; action: ViewAction };
