import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import * as rpc from "vscode-jsonrpc/node";
import type { CallOptions } from "../shared/bridge";
import { Emitter } from "../shared/emitter";
import { ErrorCode, Failure } from "../shared/failure";
import type { Envelopes, InitializeParams, Notifications, Requests } from "../shared/protocol";

export interface Launch {
  program: string;
  cwd: string;
  env: Record<string, string>;
  initialize: InitializeParams;
}

export type Notification = { [M in keyof Notifications]: { method: M; params: Notifications[M] } }[keyof Notifications];

interface RequestOptions<Result> extends CallOptions {
  /** Gets the parts of a result as they come, for a method that takes a partialResultToken. */
  onPartial?: (part: Result) => void;
}

/** A file that is rewritten without pause would otherwise keep a request going for ever. */
const mostRetries = 5;
const exitGraceMs = 3000;
const handshakeMs = 60_000;

/** One daemon process, from its start to its exit. */
export class Connection {
  readonly notified = new Emitter<Notification>();
  /** Resolves with how the process ended. */
  readonly exited: Promise<string>;
  private readonly channel: rpc.MessageConnection;
  private gone = false;
  private lastToken = 0;

  private constructor(private readonly child: ChildProcessWithoutNullStreams) {
    this.channel = rpc.createMessageConnection(
      new rpc.StreamMessageReader(child.stdout),
      new TolerantWriter(child.stdin),
    );
    this.channel.onNotification((method, params) => this.notified.fire({ method, params } as Notification));
    this.channel.listen();
    this.exited = new Promise((resolve) => {
      child.once("exit", (code, signal) => {
        this.gone = true;
        this.channel.dispose();
        resolve(signal ? `was ended by ${signal}` : `exited with status ${code}`);
      });
    });
  }

  static async start({ program, cwd, env, initialize }: Launch, log: (line: string) => void): Promise<Connection> {
    const child = spawn(program, ["serve"], { cwd, env: { ...process.env, ...env }, windowsHide: true });
    try {
      await once(child, "spawn");
    } catch (error) {
      throw Failure.of("daemon", `cannot start ${program}: ${spawnCause(error as NodeJS.ErrnoException)}`);
    }
    createInterface({ input: child.stderr }).on("line", log);
    const connection = new Connection(child);
    const patience = setTimeout(() => child.kill("SIGKILL"), handshakeMs);
    try {
      const { serverInfo } = await connection.request("initialize", initialize);
      await connection.channel.sendNotification("initialized", {});
      log(`Started ${program}, version ${serverInfo.version}, as process ${child.pid}`);
      return connection;
    } catch (error) {
      const cause = connection.gone ? `it ${await connection.exited}` : Failure.from(error).message;
      child.kill("SIGKILL");
      throw Failure.of("daemon", `${program} does not answer as a replayd daemon: ${cause}`);
    } finally {
      clearTimeout(patience);
    }
  }

  /** Rejects only with a Failure. A request that a reload overtook is sent again. */
  async request<M extends keyof Requests>(
    method: M,
    params: Requests[M]["params"],
    options: RequestOptions<Requests[M]["result"]> = {},
  ): Promise<Requests[M]["result"]> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.send(method, params, options);
      } catch (error) {
        const failure = toFailure(error);
        if (failure.code !== ErrorCode.contentModified || retries === mostRetries) throw failure;
      }
    }
  }

  private async send<Result>(
    method: string,
    params: object,
    { signal, onProgress, onPartial }: RequestOptions<Result>,
  ): Promise<Result> {
    if (signal?.aborted) throw Failure.cancelled();
    const source = new rpc.CancellationTokenSource();
    const cancel = () => source.cancel();
    signal?.addEventListener("abort", cancel);
    const listeners: rpc.Disposable[] = [];
    const tokenFor = <Value>(listener: (value: Value) => void) => {
      listeners.push(this.channel.onProgress(new rpc.ProgressType<Value>(), ++this.lastToken, listener));
      return this.lastToken;
    };
    const workDoneToken =
      onProgress && tokenFor(({ message }: Envelopes["progress"]) => message && onProgress(message));
    const partialResultToken = onPartial && tokenFor(onPartial);
    try {
      return await this.channel.sendRequest<Result>(
        method,
        { ...params, workDoneToken, partialResultToken },
        source.token,
      );
    } finally {
      signal?.removeEventListener("abort", cancel);
      for (const listener of listeners) listener.dispose();
    }
  }

  /** Asks the daemon to end its targets and exit, and kills it if it does not. */
  async stop(): Promise<void> {
    const patience = setTimeout(() => this.child.kill("SIGKILL"), exitGraceMs);
    try {
      await this.channel.sendRequest("shutdown");
      await this.channel.sendNotification("exit");
    } catch {
      // It has gone already.
    }
    await this.exited;
    clearTimeout(patience);
  }
}

/** A write fails only when the daemon has died, and its exit then fails every request. */
class TolerantWriter extends rpc.StreamMessageWriter {
  override write(message: rpc.Message): Promise<void> {
    return super.write(message).catch(() => undefined);
  }
}

function toFailure(error: unknown): Failure {
  const lost =
    error instanceof rpc.ConnectionError ||
    (error instanceof rpc.ResponseError && error.code === rpc.ErrorCodes.PendingResponseRejected);
  if (lost) return Failure.of("daemon", "the daemon has stopped", ErrorCode.superseded);
  if (!(error instanceof rpc.ResponseError)) return Failure.from(error);
  const problem = error.data as Envelopes["errorData"] | undefined;
  const kind = error.code === rpc.ErrorCodes.InvalidParams ? "request" : "daemon";
  return new Failure(error.code, problem ?? { kind, message: error.message });
}

function spawnCause({ code, message }: NodeJS.ErrnoException): string {
  if (code === "ENOENT") return "there is no such program";
  return code === "EACCES" ? "it is not executable" : message;
}
