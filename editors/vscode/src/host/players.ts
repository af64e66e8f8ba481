import type { CallOptions } from "../shared/bridge";
import { clamp } from "../shared/clamp";
import type { SideInfo } from "../shared/messages";
import type { BisectParams, SideLetter, Status } from "../shared/protocol";
import type { Connection } from "./connection";

/** What a recording is set against. With neither member, that is its own target. */
export interface Comparison {
  /** The URIs of other files. */
  others?: string[];
  /** The recording has no checksums, so the one other file says what its run should give. */
  expected?: boolean;
  /** A second build. `builtIn` marks the daemon's own, which needs no trust. */
  against?: { command: string[]; builtIn?: boolean };
  /** It is added to the steps of the last log. */
  shift?: number;
}

interface OpenOptions {
  watch: boolean;
  poll: boolean;
  ignoreVersion: boolean;
}

export type Transport = Pick<Status, "step" | "speed" | "loop" | "follow">;

export function fileName(uri: string): string {
  return decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1));
}

/** Which file a verdict's side is of: 0 for the recording, and from 1 for the others. */
export function fileOfSide({ others = [], expected }: Comparison, side: number): number {
  if (expected) return 1 - side;
  return others.length > 0 ? side : 0;
}

/** The side that is the recording on its own target. Files are compared as recorded, so they have none. */
export function playheadSide({ others = [], against, expected }: Comparison): SideLetter | undefined {
  if (expected) return "b";
  if (others.length > 0) return undefined;
  return against ? "a" : "b";
}

/** The players that one editor holds on one connection: its own, and those that it is compared with. */
export class Players {
  comparesLogs = false;
  /** The players whose targets are being built or started again. */
  readonly reloading = new Set<string>();
  /** The URIs of the other files that could not be read when they were last tried. */
  readonly unopened = new Set<string>();
  private readonly ids = new Set<string>();
  private readonly others = new Map<string, Promise<string>>();

  private constructor(
    readonly connection: Connection,
    readonly own: string,
    private readonly options: OpenOptions,
  ) {}

  static async open(
    connection: Connection,
    uri: string,
    options: OpenOptions,
    call: CallOptions,
  ): Promise<[Players, Status]> {
    const params = { uri, ...options, targetOptional: true, shown: true };
    const status = await connection.request("replay/open", params, call);
    const players = new Players(connection, status.player, options);
    players.ids.add(status.player);
    return [players, status];
  }

  /** Puts a new player where an earlier one stood. If its target cannot get there, it stays at the start. */
  async restore(status: Status, transport: Transport | undefined, signal: AbortSignal): Promise<Status> {
    const { connection, own: player } = this;
    if (transport) {
      const { speed, loop, follow } = transport;
      const step = clamp(transport.step, status.firstStep, status.lastStep);
      await Promise.allSettled([
        connection.request("replay/speed", { player, speed }),
        connection.request("replay/loop", { player, loop }),
        connection.request("replay/seek", { player, step, approximate: true }, { signal }),
        connection.request("replay/follow", { player, follow }, { signal }),
      ]);
    }
    return connection.request("replay/status", { player });
  }

  has(player: string): boolean {
    return this.ids.has(player);
  }

  /** Names a comparison's sides for the daemon, opening the files that are not open yet. */
  async sides({ others = [], against, expected, shift }: Comparison): Promise<BisectParams> {
    const players = await Promise.all(others.map((uri) => this.other(uri)));
    // Each member is named, so that none of the webview's can stand.
    const alone = { player: this.own, expected: undefined, other: undefined, others: [], against: undefined, shift };
    if (expected) return { ...alone, expected: players[0] };
    return { ...alone, others: players, against: against && { command: against.command } };
  }

  /** The player of a file, numbered as by `fileOfSide`. */
  async ofFile({ others = [] }: Comparison, file: number): Promise<string> {
    const uri = others[file - 1];
    return uri === undefined ? this.own : this.other(uri);
  }

  async infos(ownUri: string, comparison: Comparison, call: CallOptions): Promise<SideInfo[]> {
    const describe = async (uri: string, file: number) => {
      const player = await this.ofFile(comparison, file);
      const info = await this.connection.request("replay/info", { player }, call);
      return { name: fileName(uri), info };
    };
    return Promise.all([ownUri, ...(comparison.others ?? [])].map(describe));
  }

  closeOthers(): void {
    for (const opened of this.others.values()) opened.then((player) => this.closePlayer(player), () => undefined);
    this.others.clear();
    this.unopened.clear();
    this.comparesLogs = false;
  }

  close(): void {
    this.closeOthers();
    this.closePlayer(this.own);
  }

  private other(uri: string): Promise<string> {
    let opened = this.others.get(uri);
    if (!opened) {
      opened = this.connection.request("replay/open", { uri, ...this.options, targetOptional: true }).then((status) => {
        this.ids.add(status.player);
        this.unopened.delete(uri);
        if (status.noTarget?.kind === "log" && this.others.has(uri)) this.comparesLogs = true;
        return status.player;
      });
      this.others.set(uri, opened);
      opened.catch(() => this.others.delete(uri) && this.unopened.add(uri));
    }
    return opened;
  }

  private closePlayer(player: string): void {
    this.ids.delete(player);
    this.reloading.delete(player);
    // It fails only if the daemon has gone, and the player with it.
    this.connection.request("replay/close", { player }).catch(() => undefined);
  }
}
