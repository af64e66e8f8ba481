import * as path from "node:path";
import { findNodeAtLocation, getNodeValue, parseTree, type Node, type ParseError } from "jsonc-parser";

/** A target of a replayd.json, as it is started for a person to play. */
export interface Game {
  /** The path of the replayd.json. */
  config: string;
  /** It is empty if the target has none. */
  name: string;
  cwd: string;
  env: Record<string, string>;
  /** It is empty if there is nothing to build. */
  build: string[];
  record: string[];
}

const isString = (value: unknown) => typeof value === "string";
const isWords = (value: unknown) => Array.isArray(value) && value.every(isString);
const isCommand = (value: unknown): value is string[] => isWords(value) && Boolean(value[0]);
const isVariables = (value: unknown): value is Record<string, string> =>
  typeof value === "object" && Object.values(value ?? {}).every(isString);

/** The games in the text of a replayd.json. An error names the line at fault. */
export function readGames(config: string, text: string): Game[] {
  const fault = (offset: number, cause: string) =>
    new Error(`${config}:${text.slice(0, offset).split("\n").length}: ${cause}`);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (!root || errors[0]) throw fault(errors[0]?.offset ?? 0, "not valid JSON");

  function member<T>(object: Node, key: string, isValid: (value: unknown) => value is T, expected: string) {
    const node = findNodeAtLocation(object, [key]);
    if (!node || node.type === "null") return undefined;
    const value: unknown = getNodeValue(node);
    if (!isValid(value)) throw fault(node.offset, `"${key}" must be ${expected}`);
    return value;
  }

  function readGame(target: Node): Game {
    const aCommand = "a list of the program and its arguments";
    const command = member(target, "command", isCommand, aCommand);
    if (!command) throw fault(target.offset, 'the target has no "command"');
    return {
      config,
      name: member(target, "name", isString, "a string")?.trim() ?? "",
      cwd: path.resolve(path.dirname(config), member(target, "cwd", isString, "a string") ?? ""),
      env: { ...member(target, "env", isVariables, "an object of strings") },
      build: member(target, "build", isWords, aCommand) ?? [],
      record: member(target, "record", isCommand, aCommand) ?? command,
    };
  }

  if (!member(root, "targets", Array.isArray, "a list")) return [];
  return findNodeAtLocation(root, ["targets"])?.children?.map(readGame) ?? [];
}
