import type { CallOptions } from "../shared/bridge";
import { Emitter } from "../shared/emitter";
import { ErrorCode, Failure } from "../shared/failure";
import { comparisonMethods } from "../shared/messages";
import type { Calls, ForwardedMethod, SessionState, SideInfo } from "../shared/messages";
import type { BisectParams, PairedInputs, Requests, Status } from "../shared/protocol";
import { Analysis } from "./analysis";
import { Checker } from "./checker";
import type { Connection, Notification } from "./connection";
import type { Daemon } from "./daemon";
import { fileName, fileOfSide, Players, playheadSide, type Comparison, type Transport } from "./players";

/** What a session needs to come back as it was. */
export interface Memory {
  comparison: Comparison;
  ignoreVersion?: boolean;
  transport?: Transport;
}

export interface Environment {
  daemon: Pick<Daemon, "connect" | "reset">;
  trusted(): boolean;
  poll(): boolean;
}

/** One open recording. It outlives its webview and the daemon's process, and knows nothing of VS Code. */
export class Session {
  readonly changed = new Emitter();
  /** Only the status has changed. This fires for every step while playing. */
  readonly moved = new Emitter<Status>();
  readonly logged = new Emitter();
  private view: Pick<SessionState, "status" | "info" | "failure"> = {};
  private epoch = 0;
  private players?: Players;
  private opening = new AbortController();
  private opened: Promise<void> = Promise.resolve();
  private listener?: { dispose(): void };
  private readonly onReset: { dispose(): void };
  private readonly checker = new Checker(
    async (options, sent) => {
      const players = this.requirePlayers();
      const sides = await players.sides(this.comparison);
      sent();
      return players.connection.request("replay/bisect", sides, options);
    },
    () => this.changed.fire(),
  );
  /** How often the file has been opened. Revisions start again each time. */
  private openings = 0;
  readonly doctor = new Analysis(
    (options) => this.withPlayer((connection, player) => connection.request("replay/doctor", { player }, options)),
    () => (this.usable ? `${this.openings} ${this.view.status?.revision}` : undefined),
    () => this.changed.fire(),
  );
  readonly blame = new Analysis(
    (options) => this.withSides((connection, sides) => connection.request("replay/blame", sides, options)),
    () => (this.usable && this.players?.reloading.size === 0 ? String(this.epoch) : undefined),
    () => this.changed.fire(),
  );

  constructor(
    readonly uri: string,
    private readonly environment: Environment,
    public memory: Memory = { comparison: {} },
  ) {
    this.onReset = environment.daemon.reset.on(() => void this.reopen());
    const isNew = !memory.transport;
    void this.reopen();
    if (isNew) void this.goToFailure();
  }

  /** If the first check finds that the target crashes, shows the step before that, unless the user has moved. */
  private async goToFailure(): Promise<void> {
    const { check, status } = await this.settled();
    const step = check.problem?.failsAfter;
    if (step === undefined || !status || status.playing || status.step !== status.firstStep) return;
    // The banner has the failure already.
    await this.request("replay/seek", { step }).catch(() => undefined);
  }

  get state(): SessionState {
    const { others = [], against } = this.comparison;
    const comparedWith = others.map(fileName).join(", ") || against?.command.join(" ");
    return {
      ...this.view,
      name: fileName(this.uri),
      trusted: this.environment.trusted(),
      epoch: this.epoch,
      comparedWith,
      comparesLogs: this.players?.comparesLogs,
      sideFiles: this.sideFiles,
      playheadSide: playheadSide(this.comparison),
      check: this.checker.state,
      doctor: this.doctor.state,
      blame: this.blame.state,
    };
  }

  /** The files that could not be opened, and that the daemon therefore does not watch. */
  get unopened(): string[] {
    return this.view.failure?.kind === "file" ? [this.uri] : [...(this.players?.unopened ?? [])];
  }

  /** Tries to open those files again. */
  openAgain(): void {
    if (this.players) this.checkAfresh();
    else void this.reopen();
  }

  /** Resolves once the file is open, or has failed to. */
  async ready(): Promise<void> {
    for (let awaited; awaited !== this.opened; ) await (awaited = this.opened);
  }

  /** Resolves once there is a verdict, or a reason why there is none. */
  async settled(): Promise<SessionState> {
    await this.ready();
    while (this.checker.state.running) {
      await new Promise<void>((resolve) => {
        const listener = this.changed.on(() => resolve(listener.dispose()));
      });
    }
    return this.state;
  }

  async request<M extends ForwardedMethod>(
    method: M,
    params: Calls[M]["params"],
    options?: CallOptions,
  ): Promise<Requests[M]["result"]> {
    await this.ready();
    const players = this.requirePlayers();
    const compares = comparisonMethods.some((name) => name === method);
    const sides = compares ? await players.sides(this.comparison) : { player: players.own };
    const result = await players.connection.request(method, { ...params, ...sides }, options);
    if ("playing" in result && players === this.players) this.move(result);
    return result;
  }

  /** For requests that the webview may not make. */
  async withPlayer<T>(work: (connection: Connection, player: string) => Promise<T>): Promise<T> {
    await this.ready();
    const { connection, own } = this.requirePlayers();
    return work(connection, own);
  }

  /** The same, for a request about the comparison. */
  async withSides<T>(work: (connection: Connection, sides: BisectParams) => Promise<T>): Promise<T> {
    await this.ready();
    const players = this.requirePlayers();
    return work(players.connection, await players.sides(this.comparison));
  }

  async inputs(step: number, options: CallOptions): Promise<PairedInputs> {
    const players = this.requirePlayers();
    const [a, b] = this.sideFiles ?? [0, 0];
    const [player, other] = await Promise.all([players.ofFile(this.comparison, a), players.ofFile(this.comparison, b)]);
    return players.connection.request("replay/diffInputs", { player, other, step }, options);
  }

  async sideInfos(options: CallOptions): Promise<SideInfo[]> {
    return this.requirePlayers().infos(this.uri, this.comparison, options);
  }

  async compare(comparison: Comparison): Promise<void> {
    await this.ready();
    this.memory = { ...this.memory, comparison };
    this.players?.closeOthers();
    this.epoch++;
    this.blame.forget();
    this.checker.forget();
    if (this.checkable) void this.checker.ask();
  }

  cancelCheck(): void {
    this.checker.cancel(Boolean(this.players?.reloading.size));
  }

  /** Reads the file, builds the target and checks again, for changes that the daemon cannot see. */
  async runAgain(): Promise<void> {
    const { players } = this;
    if (!players) return this.reopen();
    this.checker.forget({ running: true, verdict: this.checker.state.verdict });
    try {
      this.move(await players.connection.request("replay/restart", { player: players.own }));
    } finally {
      // A new revision has already set off a check.
      const { running, cancellable } = this.checker.state;
      if (players === this.players && running && !cancellable) this.checkAfresh();
    }
  }

  ignoreVersion(): Promise<void> {
    this.memory = { ...this.memory, ignoreVersion: true };
    return this.reopen();
  }

  dispose(): void {
    this.onReset.dispose();
    this.doctor.cancel();
    this.blame.forget();
    this.release();
    this.checker.forget();
  }

  private get comparison(): Comparison {
    const { others, against, shift } = this.memory.comparison;
    const { info, status } = this.view;
    const expected = info?.checksums === 0 && status?.target !== undefined && others?.length === 1 && !against;
    return { others, expected, shift, against: this.environment.trusted() || against?.builtIn ? against : undefined };
  }

  private get sideFiles(): [number, number] | undefined {
    const pair = this.checker.state.verdict?.pair;
    return pair && [fileOfSide(this.comparison, pair[0]), fileOfSide(this.comparison, pair[1])];
  }

  /** Whether the player has the file and the code as they are on disk. */
  private get usable(): boolean {
    const { status } = this.view;
    return status !== undefined && !status.reloading && !status.stale && !status.fileProblem;
  }

  private get checkable(): boolean {
    const { status } = this.view;
    // One log may report a desync, or hold the checksums of both peers.
    const isLog = status?.noTarget?.kind === "log";
    const hasSecondSide = status?.target !== undefined || isLog || (this.comparison.others ?? []).length > 0;
    return this.players !== undefined && hasSecondSide;
  }

  private requirePlayers(): Players {
    if (!this.players) throw Failure.of("request", "the recording is not open", ErrorCode.superseded);
    return this.players;
  }

  private release(): void {
    this.opening.abort();
    this.listener?.dispose();
    this.players?.close();
    this.players = undefined;
  }

  private reopen(): Promise<void> {
    this.release();
    this.openings++;
    this.opening = new AbortController();
    this.checker.forget({ running: true });
    return (this.opened = this.open(this.opening.signal));
  }

  private async open(signal: AbortSignal): Promise<void> {
    try {
      const connection = await this.environment.daemon.connect();
      const { ignoreVersion = false } = this.memory;
      const options = { watch: true, poll: this.environment.poll(), ignoreVersion };
      const [players, status] = await Players.open(connection, this.uri, options, { signal });
      if (signal.aborted) return players.close();
      this.players = players;
      this.listener = connection.notified.on((notification) => this.hear(players, notification));
      const info = await connection.request("replay/info", { player: players.own }, { signal });
      const restored = await players.restore(status, this.memory.transport, signal);
      signal.throwIfAborted();
      this.view = { status: restored, info };
      // A debug session may have had the player first, and moved it.
      if (!this.memory.transport) this.move(restored);
      this.epoch++;
      this.checkAfresh();
    } catch (error) {
      const failure = Failure.from(error);
      // A daemon that has died opens every session again.
      if (signal.aborted || failure.code === ErrorCode.superseded) return;
      this.release();
      this.view = { failure: failure.problem };
      this.checker.forget();
    }
  }

  private checkAfresh(): void {
    if (this.checkable) void this.checker.ask();
    else this.checker.forget();
  }

  private hear(players: Players, { method, params }: Notification): void {
    if (!("player" in params) || !players.has(params.player)) return;
    const own = params.player === players.own;
    if (method === "replay/willReload") return this.reloading(players, params, own);
    if (method === "replay/didReload") return this.reloaded(players, params, own);
    if (!own) return;
    if (method === "replay/didMove") this.move(params);
    if (method === "replay/didLog") this.logged.fire();
    if (method === "replay/didCheck") {
      const isOld = params.revision < (this.view.status?.revision ?? 0);
      this.checker.checked(params, players.reloading.size > 0 || isOld);
    }
  }

  private reloading(players: Players, status: Status, own: boolean): void {
    players.reloading.add(status.player);
    if (own) this.move(status);
    this.checker.outdate();
  }

  private reloaded(players: Players, status: Status, own: boolean): void {
    players.reloading.delete(status.player);
    if (own) this.move(status);
    this.epoch++;
    if (this.checkable) this.checker.reloaded();
    else this.checker.forget();
    if (own) void this.refreshInfo(players);
    this.changed.fire();
  }

  private async refreshInfo(players: Players): Promise<void> {
    const info = await players.connection.request("replay/info", { player: players.own }).catch(() => undefined);
    if (!info || players !== this.players) return;
    this.view = { ...this.view, info };
    this.changed.fire();
  }

  private move(status: Status): void {
    const { step, speed, loop, follow } = status;
    this.view = { ...this.view, status };
    this.memory = { ...this.memory, transport: { step, speed, loop, follow } };
    this.moved.fire(status);
  }
}
