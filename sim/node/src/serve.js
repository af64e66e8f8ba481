// The target protocol on stdin and stdout.

import { inspect } from "node:util";
import { codes, Methods, RequestError } from "./methods.js";

// Time for the code after serve to tidy up. replayd itself waits half a second.
const exitDelayMilliseconds = 200;

/**
 * Answers replayd's requests until stdin closes, and then ends the process if the game's timers keep it alive.
 * Meanwhile prints go to stderr. Any of the target's methods may be async, and an error fails only that request.
 * @param {import("./target.js").Target} target
 * @returns {Promise<void>}
 */
export async function serve(target) {
  const methods = new Methods(target);
  const { stdin, stdout, stderr } = process;
  if (stdin.isTTY) stderr.write(`${target.name} is a replayd target, waiting for requests. Pass this command to replayd with --target.\n`);
  const write = stdout.write;
  stdout.write = stderr.write.bind(stderr);
  try {
    for await (const line of lines(stdin.setEncoding("utf8"))) {
      const answer = await reply(methods, line.trim());
      if (answer) await new Promise((written) => write.call(stdout, `${answer}\n`, "utf8", written));
    }
  } finally {
    stdout.write = write;
  }
  setTimeout(() => process.exit(), exitDelayMilliseconds).unref();
}

/**
 * Splits at line feeds alone. Some versions of readline also split at U+2028, which a JSON string may hold.
 * @param {AsyncIterable<string>} chunks
 * @returns {AsyncGenerator<string>}
 */
async function* lines(chunks) {
  let line = "";
  for await (const chunk of chunks) {
    const [rest, ...starts] = chunk.split("\n");
    line += rest;
    for (const start of starts) {
      yield line;
      line = start;
    }
  }
  yield line;
}

/**
 * @param {Methods} methods
 * @param {string} line
 * @returns {Promise<string | undefined>} Nothing for a blank line or a notification.
 */
async function reply(methods, line) {
  if (line === "") return undefined;
  let id = null;
  let outcome;
  try {
    const request = parse(line);
    if (typeof request?.id === "number" || typeof request?.id === "string") id = request.id;
    if (request?.jsonrpc !== "2.0" || typeof request.method !== "string") {
      throw new RequestError(codes.request, 'a request is an object with "jsonrpc":"2.0" and a method');
    }
    if (request.id === undefined) id = undefined;
    outcome = `"result":${await methods.call(request.method, request.params ?? {})}`;
  } catch (error) {
    outcome = `"error":${JSON.stringify(error instanceof RequestError ? { code: error.code, message: error.message } : gameError(error, methods.doing))}`;
  }
  return id === undefined ? undefined : `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
}

/** @type {(line: string) => any} */
function parse(line) {
  let request;
  try {
    request = JSON.parse(line);
  } catch {
    throw new RequestError(codes.parse, `the line is not JSON: ${JSON.stringify(line.slice(0, 80))}`);
  }
  if (typeof request?.params?.seed === "number" && Math.abs(request.params.seed) > Number.MAX_SAFE_INTEGER) {
    // JSON.parse has rounded the seed, so read it again with every number in quotes.
    const quoted = line.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.e+-]*)/gi, (token, number) => (number ? `"${number}"` : token));
    request.params.seed = JSON.parse(quoted).params.seed;
  }
  return request;
}

/**
 * Words what the game threw, with the line that threw it unless the game meant to refuse.
 * @param {unknown} error
 * @param {string} doing
 */
function gameError(error, doing) {
  let message = typeof error === "string" ? error : inspect(error);
  if (error instanceof Error) {
    const site = error.stack?.split("\n").find((frame) => /^\s+at /.test(frame) && !frame.includes(new URL(".", import.meta.url).href) && !/[( ]node:/.test(frame));
    message = error.name === "Error" ? error.message : `${error.name}: ${error.message}${site ? `, ${site.trim()}` : ""}`;
  }
  return { code: codes.refused, message: doing + message };
}
