// The target protocol on stdin and stdout.

import { Methods } from "./methods.js";
import { errorLine, LineSplitter, readRequest, resultLine } from "./protocol.js";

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
  if (stdin.isTTY) {
    stderr.write(
      `${target.name} is a replayd target, waiting for requests. Pass this command to replayd with --target.\n`,
    );
  }
  const write = stdout.write;
  stdout.write = stderr.write.bind(stderr);
  try {
    for await (const line of lines(stdin.setEncoding("utf8"))) {
      const answer = await reply(methods, line.trim());
      if (answer) await new Promise((written) => write.call(stdout, answer, "utf8", written));
    }
  } finally {
    stdout.write = write;
  }
  setTimeout(() => process.exit(), exitDelayMilliseconds).unref();
}

/**
 * @param {AsyncIterable<string>} chunks
 * @returns {AsyncGenerator<string>}
 */
async function* lines(chunks) {
  const splitter = new LineSplitter();
  for await (const chunk of chunks) yield* splitter.add(chunk);
  yield splitter.rest;
}

/**
 * @param {Methods} methods
 * @param {string} line
 * @returns {Promise<string>} Nothing for a blank line or a notification.
 */
async function reply(methods, line) {
  if (line === "") return "";
  const request = readRequest(line);
  if (request.error) return errorLine(request, request.error, "");
  try {
    return resultLine(request, await methods.call(request.method, request.params));
  } catch (error) {
    return errorLine(request, error, methods.doing);
  }
}
