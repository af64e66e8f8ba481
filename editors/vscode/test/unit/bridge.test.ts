import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Caller, Responder, type CallOptions } from "../../src/shared/bridge";
import { Failure } from "../../src/shared/failure";

function connect(handle: (method: string, params: unknown, options: CallOptions) => unknown): Caller {
  const copy = <T>(message: T) => JSON.parse(JSON.stringify(message)) as T;
  const caller: Caller = new Caller((message) => void responder.receive(copy(message)));
  const responder = new Responder((reply) => caller.receive(copy(reply)), handle);
  return caller;
}

test("a call gets its progress, then its result", async () => {
  const reports: string[] = [];
  const caller = connect((method, params, { onProgress }) => {
    onProgress?.("half");
    return [method, params];
  });
  assert.deepEqual(await caller.call("echo", 7, { onProgress: (message) => reports.push(message) }), ["echo", 7]);
  assert.deepEqual(reports, ["half"]);
});

test("a handler that throws fails the call, with its problem", async () => {
  const caller = connect((method) => {
    throw method === "known" ? new Failure(-32803, { kind: "file", message: "cut off", line: 3 }) : new TypeError("a bug");
  });
  await assert.rejects(caller.call("known", null), { code: -32803, problem: { kind: "file", message: "cut off", line: 3 } });
  await assert.rejects(caller.call("other", null), { message: "a bug", routine: false });
});

test("cancelling reaches the handler", async () => {
  const caller = connect(async (_method, _params, { signal }) => {
    await once(signal as AbortSignal, "abort");
    throw Failure.cancelled();
  });
  const controller = new AbortController();
  const called = caller.call("slow", null, controller);
  controller.abort();
  await assert.rejects(called, { routine: true });
});
