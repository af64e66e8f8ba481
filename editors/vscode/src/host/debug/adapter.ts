import { Emitter } from "../../shared/emitter";
import { Failure } from "../../shared/failure";
import { plainText } from "../../shared/plain";
import type { Connection } from "../connection";
import type { DapMessage } from "./messages";

/** The protocol's word for a request that was given up. VS Code shows no error for it. */
const cancelled = "cancelled";

/**
 * The debug adapter that VS Code talks to. It passes messages to and from a session
 * inside the daemon, which shares the editor's player. It knows nothing of VS Code.
 */
export class DaemonAdapter {
  private readonly sent = new Emitter<DapMessage>();
  private readonly listener: { dispose(): void };
  /** The requests that the session has not answered, by their numbers. */
  private readonly unanswered = new Map<number | undefined, DapMessage>();
  /** Why the session can no longer be reached. */
  private lostBecause?: string;
  private lastSeq = 0;

  private constructor(
    private readonly connection: Connection,
    private readonly session: string,
  ) {
    this.listener = connection.notified.on(({ method, params }) => {
      if (method === "replay/didSendDap" && params.session === session) this.pass(params.message as DapMessage);
    });
    void connection.exited.then(() => this.lose("the daemon has stopped"));
  }

  static async start(connection: Connection, poll: boolean): Promise<DaemonAdapter> {
    const { session } = await connection.request("replay/dapStart", { poll });
    return new DaemonAdapter(connection, session);
  }

  readonly onDidSendMessage = (listener: (message: DapMessage) => void) => this.sent.on(listener);

  handleMessage(message: DapMessage): void {
    if (this.lostBecause) return this.answerAlone(message);
    this.unanswered.set(message.seq, message);
    this.connection
      .request("replay/dapSend", { session: this.session, message })
      .catch((error: unknown) => this.lose(Failure.from(error).message));
  }

  dispose(): void {
    this.lostBecause ??= "it was closed";
    this.listener.dispose();
    // It fails only if the daemon has gone, and the session with it.
    this.connection.request("replay/dapEnd", { session: this.session }).catch(() => undefined);
  }

  private pass(message: DapMessage): void {
    if (message.type === "response") this.unanswered.delete(message.request_seq);
    if (message.type === "response" && message.command === "disconnect") this.lostBecause ??= "it was closed";
    if (isFailedRestart(message)) return this.endAfterRestart(message);
    this.sent.fire({ ...message, seq: ++this.lastSeq });
  }

  /** Ends as a failed launch does. VS Code must not see the failure, after which it never takes its toolbar away. */
  private endAfterRestart({ request_seq, command, message }: DapMessage): void {
    this.pass({ type: "response", request_seq, command, success: true });
    if (message === cancelled) return;
    this.notify(`The debug session could not restart: ${message}`);
    this.pass({ type: "event", event: "terminated" });
  }

  /** VS Code shows important output as a notification. */
  private notify(text: string): void {
    this.pass({ type: "event", event: "output", body: { category: "important", output: `${plainText(text)}\n` } });
  }

  /** Ends the session in VS Code, which would otherwise wait for its answers. */
  private lose(reason: string): void {
    if (this.lostBecause) return;
    this.lostBecause = reason;
    this.notify(`The debug session has ended, because ${reason}. Press F5 to start another.`);
    for (const request of this.unanswered.values()) this.answerAlone(request);
    this.pass({ type: "event", event: "terminated" });
  }

  private answerAlone({ seq, command }: DapMessage): void {
    const outcome = command === "disconnect" ? { success: true } : { success: false, message: cancelled };
    this.pass({ type: "response", request_seq: seq, command, ...outcome });
  }
}

function isFailedRestart({ type, command, success }: DapMessage): boolean {
  return type === "response" && command === "restart" && !success;
}
