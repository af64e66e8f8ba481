// Calls over postMessage, with error replies, progress and cancellation.

import { Failure, type FailureData } from "./failure";

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

export type CallMessage =
  | { kind: "call"; id: number; method: string; params: unknown; wantsProgress: boolean }
  | { kind: "cancel"; id: number };

export type ReplyMessage =
  | { kind: "result"; id: number; result: unknown }
  | { kind: "error"; id: number; error: FailureData }
  | { kind: "progress"; id: number; message: string };

export class Caller {
  private readonly waiting = new Map<number, (reply: ReplyMessage) => void>();

  /** @param lastId must differ between pages, as a late reply to an earlier page reaches this one. */
  constructor(
    private readonly post: (message: CallMessage) => void,
    private lastId = 0,
  ) {}

  call(method: string, params: unknown, { signal, onProgress }: CallOptions = {}): Promise<unknown> {
    if (signal?.aborted) return Promise.reject(Failure.cancelled());
    const id = ++this.lastId;
    const cancel = () => this.post({ kind: "cancel", id });
    signal?.addEventListener("abort", cancel);
    return new Promise((resolve, reject) => {
      this.waiting.set(id, (reply) => {
        if (reply.kind === "progress") return onProgress?.(reply.message);
        this.waiting.delete(id);
        signal?.removeEventListener("abort", cancel);
        if (reply.kind === "result") resolve(reply.result);
        else reject(new Failure(reply.error.code, reply.error.problem));
      });
      this.post({ kind: "call", id, method, params, wantsProgress: onProgress !== undefined });
    });
  }

  receive(reply: ReplyMessage): void {
    this.waiting.get(reply.id)?.(reply);
  }
}

export class Responder {
  private readonly running = new Map<number, AbortController>();

  constructor(
    private readonly post: (message: ReplyMessage) => void,
    private readonly handle: (method: string, params: unknown, options: CallOptions) => unknown,
  ) {}

  async receive(message: CallMessage): Promise<void> {
    const { id } = message;
    if (message.kind === "cancel") return this.running.get(id)?.abort();
    const controller = new AbortController();
    this.running.set(id, controller);
    const onProgress = message.wantsProgress
      ? (text: string) => this.post({ kind: "progress", id, message: text })
      : undefined;
    try {
      const result = await this.handle(message.method, message.params, { signal: controller.signal, onProgress });
      this.post({ kind: "result", id, result });
    } catch (error) {
      const { code, problem } = Failure.from(error);
      this.post({ kind: "error", id, error: { code, problem } });
    } finally {
      this.running.delete(id);
    }
  }

  cancelAll(): void {
    for (const controller of this.running.values()) controller.abort();
  }
}
