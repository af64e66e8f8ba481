// What the rewriter needs to know of a node, to say whether it gets a site.

"use strict";

const { childrenOf, isFunction } = require("./parser.cjs");

/** @import { Node } from "./parser.cjs" */

/** These give every engine the same result, so they tell no more than their arguments do. */
const exactMath = new Set(["abs", "ceil", "clz32", "floor", "fround", "imul", "max", "min", "round", "sign", "trunc"]);

/** @type {(node: Node) => boolean} */
function isGuarded(node) {
  if (node.type === "LabeledStatement") return isGuarded(node.body) || node.body.type === "BlockStatement";
  return /(?<!Block|Empty)Statement$/.test(node.type) && !("directive" in node);
}

/** @type {(node: Node) => boolean} */
const isPlainName = ({ type }) => type === "Identifier" || type === "ThisExpression";

/** @type {(node: Node) => boolean} */
function isUpdate({ type, operator }) {
  const setsItsOperand = ["=", "&&=", "||=", "??="].includes(operator);
  return type === "UpdateExpression" || (type === "AssignmentExpression" && !setsItsOperand);
}

/** @type {(node: Node) => boolean} */
function isConstant(node) {
  if (node.type === "Property") return !node.computed && isConstant(node.value);
  const isMadeOfOthers = ["ObjectExpression", "ArrayExpression", "UnaryExpression"].includes(node.type);
  return node.type === "Literal" || (isMadeOfOthers && childrenOf(node).every(isConstant));
}

/** @type {(call: Node) => boolean} */
function mayBeNative({ callee }) {
  return !(callee.object?.name === "Math" && exactMath.has(callee.property.name));
}

/** @type {(node: Node) => boolean} */
function hasCall(node) {
  if (isFunction(node) || node.type.startsWith("Class") || isReadByNode(node)) return false;
  return (node.type === "CallExpression" && mayBeNative(node)) || childrenOf(node).some(hasCall);
}

/**
 * Node finds the names that CommonJS exports by the text of these calls, so they must stay as they are.
 * @type {(node: Node) => boolean}
 */
function isReadByNode({ type, callee, arguments: items }) {
  if (type !== "CallExpression") return false;
  if (callee.name === "require") return items[0]?.type === "Literal";
  const getter = items[2]?.properties?.find((/** @type {Node} */ member) => member.key?.name === "get");
  const isForwarding = getter?.value.body?.body?.length === 1;
  return callee.property?.name === "defineProperty" && items[0]?.name === "exports" && isForwarding;
}

/** @type {(target: Node | undefined, value: Node) => boolean} */
function isExports(target, value) {
  return value.type === "ObjectExpression" && target?.object?.name === "module" && target.property.name === "exports";
}

module.exports = { hasCall, isConstant, isExports, isGuarded, isPlainName, isReadByNode, isUpdate, mayBeNative };
