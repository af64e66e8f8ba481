import { Emitter } from "../shared/emitter";
import { Failure } from "../shared/failure";
import { Connection, type Launch } from "./connection";

/** A recording that crashes the daemon would otherwise restart it without end. */
const mostCrashes = 4;
const crashWindowMs = 60_000;

/** Starts the daemon when it is first needed, and again after it has gone. */
export class Daemon {
  /** Fires when every player has been lost, and must be opened again. */
  readonly reset = new Emitter();
  private current?: Promise<Connection>;
  private crashTimes: number[] = [];

  constructor(
    private readonly launch: () => Promise<Launch>,
    private readonly log: (line: string) => void,
  ) {}

  /** A failure to start is kept until the next restart. */
  connect(): Promise<Connection> {
    if (this.current) return this.current;
    const started = this.launch().then((launch) => Connection.start(launch, this.log));
    started
      .then((connection) => connection.exited)
      .then(
        (how) => this.current === started && this.crashed(how),
        (error: unknown) => this.log(Failure.from(error).message),
      );
    return (this.current = started);
  }

  async restart(): Promise<void> {
    this.crashTimes = [];
    const stopped = this.stop();
    this.reset.fire();
    await stopped;
  }

  async stop(): Promise<void> {
    const stopping = this.current;
    this.current = undefined;
    const connection = await stopping?.catch(() => undefined);
    await connection?.stop();
  }

  private crashed(how: string): void {
    this.log(`The daemon ${how}`);
    this.crashTimes = [...this.crashTimes.filter((time) => Date.now() - time < crashWindowMs), Date.now()];
    this.current = undefined;
    if (this.crashTimes.length >= mostCrashes) {
      this.current = Promise.reject(
        Failure.of("daemon", `the daemon stopped ${mostCrashes} times in a minute; the last time it ${how}`),
      );
      this.current.catch(() => undefined);
    }
    this.reset.fire();
  }
}
