// Splices a call of the runtime into a module at each site. It adds no line, and changes nothing that a game can see.
//
//   x = f(a.b);   becomes   if ($rdRuns(0)) x = $rdValue(1, f($rdValue(2, a.b)));
//
// Only whole values are wrapped, and never a callee or a target, so `this` and getters are as they were.

"use strict";

const { Splicer, firstSite } = require("./insertions.cjs");
const { childrenOf, isFunction } = require("./parser.cjs");
const { hasCall, isConstant, isExports, isGuarded, isPlainName } = require("./syntax.cjs");
const { isReadByNode, isUpdate, mayBeNative } = require("./syntax.cjs");
const { keyName, operandsOf } = require("./words.cjs");

/** @import { Node } from "./parser.cjs" */

/**
 * A site as it is in the tree.
 * @typedef {object} FoundSite
 * @property {"statement" | "value" | "result"} kind
 * @property {Node} node Is where it starts.
 * @property {Node[]} text
 * @property {Slot} slot
 * @property {Name} function
 * @property {number | undefined} parent
 * @property {number} from The offset in the rewritten code at which it starts.
 * @property {number} to
 */

/** @typedef {[role: string, subject?: Node]} Slot */
/** @typedef {(site: string) => string} Opening Gives the text before a node, from that of its number. */
/** @typedef {string | Node} Name A text or an identifier. */

const conditionals = new Set(["IfStatement", "WhileStatement", "DoWhileStatement", "ForStatement"]);

/** In an object or an array of more characters than this, a constant member has one site, and none inside it. */
const largeTable = 1_000_000;

class Rewriter {
  /** @type {FoundSite[]} */
  sites = [];
  #source;
  #splicer;
  /**
   * A function with no name goes by that of the one around it.
   * @type {Name}
   */
  #function = "";
  /** @type {number | undefined} */
  #parent;
  /** Where the last large table ends. A game's data would otherwise have millions of sites. */
  #tableEnd = 0;

  /** @param {string} source */
  constructor(source) {
    this.#source = source;
    this.#splicer = new Splicer(source);
  }

  /** @param {Node} program */
  rewrite(program) {
    this.#statements(program.body);
    return this.#splicer.finish();
  }

  /** @param {Node[]} list */
  #statements(list) {
    for (const node of list) this.#statement(node, false);
  }

  /**
   * @param {Node} node
   * @param {boolean} needsBraces Without them, the guard would take the `else` of an `if` around it.
   */
  #statement(node, needsBraces) {
    if (!isGuarded(node)) return this.#visit(node);
    /** @type {Opening} */
    const open = (site) => `${needsBraces ? "{" : ""}if($rdRuns(${site}))`;
    this.#guard(node, slotOf(node), open, needsBraces ? "}" : "", () => this.#visit(node));
  }

  /** @type {(node: Node, slot: Slot, open: Opening, close: string, visitInside: () => void) => void} */
  #guard(node, slot, open, close, visitInside) {
    const outer = this.#parent;
    this.#site("statement", node, slot, [node], open, close, () => {
      this.#parent = this.sites.length - 1;
      visitInside();
    });
    this.#parent = outer;
  }

  /**
   * Finds the sites inside a node.
   * @param {Node | null | undefined} node
   * @param {Name} [name] What the node is called, if it is a function.
   * @returns {void}
   */
  #visit(node, name) {
    if (!node || isReadByNode(node)) return;
    if (isFunction(node)) return this.#visitFunction(node, node.id ?? name);
    if (this.#isPassedOver(node)) return;
    switch (node.type) {
      case "BlockStatement":
      case "StaticBlock":
        return this.#statements(node.body);
      case "SwitchCase":
        this.#visit(node.test);
        return this.#statements(node.consequent);
      case "LabeledStatement":
        // A guard here would part a loop from its label.
        return this.#visit(node.body);
      case "ExpressionStatement":
        return this.#unused(node.expression);
      case "ReturnStatement":
        return this.#value(node.argument, ["return"]);
      case "ExportDefaultDeclaration":
        return this.#value(node.declaration, ["export"], undefined, "default");
      case "VariableDeclarator":
        return this.#declare(node);
      case "AssignmentPattern":
        return this.#initialise(node, node.left, node.right);
      case "AssignmentExpression":
        return isUpdate(node) ? this.#update(node, false) : this.#initialise(node, node.left, node.right);
      case "UpdateExpression":
        return this.#update(node, false);
      case "Property":
      case "PropertyDefinition":
      case "MethodDefinition":
        return this.#visitMember(node);
      case "ObjectPattern":
        return node.properties.forEach((/** @type {Node} */ member) => this.#visitPatternMember(member));
      case "ArrayExpression":
        return node.elements.forEach((/** @type {Node} */ item) => this.#item(item, ["item"]));
      case "CallExpression":
        if (node.callee.name === "__name") return this.#visit(node.arguments[0], name); // esbuild keeps names so.
        return mayBeNative(node) ? this.#value(node, ["call", node.callee]) : this.#visitCall(node);
      case "NewExpression":
        return this.#visitCall(node);
      case "ChainExpression":
        return this.#visitChain(node.expression);
      case "ConditionalExpression":
        this.#condition(node.test, "choice");
        this.#visit(node.consequent);
        return this.#visit(node.alternate);
      default:
        return childrenOf(node).forEach((child) => this.#visitPart(node, child));
    }
  }

  /** @param {Node} node */
  #isPassedOver(node) {
    if (node.type !== "ObjectExpression" && node.type !== "ArrayExpression") return false;
    if (node.end - node.start <= largeTable) return node.start < this.#tableEnd && isConstant(node);
    this.#tableEnd = Math.max(this.#tableEnd, node.end);
    return false;
  }

  /** @type {(node: Node, part: Node) => void} */
  #visitPart(node, part) {
    if (!node.type.endsWith("Statement")) this.#visit(part);
    else if (part.type.endsWith("Statement")) this.#statement(part, true);
    else if (part === node.test && conditionals.has(node.type)) this.#condition(part, node.type);
    else if (part === node.discriminant || part === node.right) this.#value(part, [node.type]);
    else if (part === node.init || part === node.update) this.#unused(part);
    else this.#visit(part);
  }

  /** @type {(node: Node, name: Name | undefined) => void} */
  #visitFunction(node, name) {
    const [outerFunction, outerParent] = [this.#function, this.#parent];
    this.#function = name ?? outerFunction;
    this.#parent = undefined;
    for (const parameter of node.params) this.#visit(parameter);
    if (node.expression) {
      this.#value(node.body, ["return"], [node, node.body]);
    } else {
      this.#markParameters(node);
      this.#statements(node.body.body);
    }
    this.#function = outerFunction;
    this.#parent = outerParent;
  }

  /**
   * Gives parameters a site with no value. An edit of their order would otherwise be in no site's text.
   * @param {Node} node A function.
   */
  #markParameters(node) {
    if (node.params.length < 2 && node.params[0]?.type.endsWith("Pattern") !== true) return;
    const lastDirective = node.body.body.findLast((/** @type {Node} */ statement) => "directive" in statement);
    const at = this.#splicer.insert(lastDirective?.end ?? node.body.start + 1, `;$rdValue(${this.#nextSite()});`);
    this.#add("value", node, ["parameters"], [node], at);
  }

  /** @param {Node} node A member of an object or a class. */
  #visitMember(node) {
    if (node.computed) this.#visit(node.key);
    if (!node.value || node.shorthand) return;
    const name = node.computed ? undefined : keyName(node.key);
    const slot = /** @type {Slot} */ (name === undefined ? ["member", node.key] : [`member ${name}`]);
    if (node.type === "PropertyDefinition" || !isPlainName(node.value)) this.#value(node.value, slot, undefined, name);
  }

  /** @param {Node} member */
  #visitPatternMember(member) {
    if (member.computed) this.#visit(member.key);
    this.#visit(member.value ?? member.argument);
  }

  /** @param {Node} node A call, whose own result is not to be wrapped. */
  #visitCall(node) {
    this.#visit(node.callee);
    this.#visitArguments(node);
  }

  /** @param {Node} call */
  #visitArguments(call) {
    for (const [index, item] of call.arguments.entries()) this.#item(item, [`argument ${index}`, call.callee]);
  }

  /** @param {Node} link Of an optional chain, which a wrapper would cut in two. */
  #visitChain(link) {
    if (link.type === "CallExpression") {
      this.#visitChain(link.callee);
      this.#visitArguments(link);
    } else if (link.type === "MemberExpression") {
      this.#visitChain(link.object);
      if (link.computed) this.#visit(link.property);
    } else {
      this.#visit(link);
    }
  }

  /**
   * Finds the sites inside an expression whose own value has a site already, or needs none.
   * @type {(node: Node, name?: Name) => void}
   */
  #visitInside(node, name) {
    const isOrdinaryCall = node.type === "CallExpression" && node.callee.name !== "__name" && !isReadByNode(node);
    if (isOrdinaryCall) this.#visitCall(node);
    else this.#visit(node, name);
  }

  /** @param {Node} node An expression whose value is thrown away. */
  #unused(node) {
    if (node.type === "SequenceExpression") {
      for (const part of node.expressions) this.#unused(part);
    } else if (node.type === "LogicalExpression" && node.operator !== "??") {
      // Minifiers write `if` in this way.
      const operands = operandsOf(node, node.operator);
      for (const operand of operands.slice(0, -1)) this.#condition(operand, node.operator);
      this.#visitInside(operands[operands.length - 1]);
    } else if (isUpdate(node)) {
      this.#update(node, true);
    } else {
      this.#visitInside(node);
    }
  }

  /**
   * A declaration cannot be skipped, but a call in its value can be. That is how an added random draw is confirmed.
   * @param {Node} node
   */
  #declare(node) {
    const { id, init } = node;
    if (id.type !== "Identifier" || !init || !hasCall(init)) return this.#initialise(node, id, init);
    /** @type {Opening} */
    const open = (site) => `!$rdRuns(${site})?void 0:`;
    this.#guard(init, ["declare", id], open, "", () => this.#initialise(node, id, init));
  }

  /** @type {(whole: Node, target: Node, value: Node | null) => void} */
  #initialise(whole, target, value) {
    this.#visit(target);
    const name = target.type === "MemberExpression" && !target.computed ? keyName(target.property) : undefined;
    const text = whole.operator && value ? [whole] : undefined;
    this.#value(value, ["assign", target], text, target.type === "Identifier" ? target : name);
  }

  /**
   * Wraps `+=`, `++` and the like. Where it is safe to name the target twice, what they leave can be replaced.
   * @type {(node: Node, isUnused: boolean) => void}
   */
  #update(node, isUnused) {
    const target = node.left ?? node.argument;
    const targetSource = this.#source.slice(target.start, target.end);
    const canReplace = isUnused && /^[\w$#.[\] ]+$/.test(targetSource) && !/\b(await|yield|new)\b/.test(targetSource);
    const change = node.prefix === false ? `${node.operator[0]}1` : "0";
    /** @type {Opening} */
    const open = (site) => `${canReplace ? "$rdReplaces" : "$rdResult"}(${site},`;
    const close = `,${change})${canReplace ? `&&(${targetSource}=$rdReplacement())` : ""}`;
    this.#site(canReplace ? "value" : "result", node, ["assign", target], [node], open, close, () => {
      this.#visit(target);
      this.#value(node.right, [node.operator, target]);
    });
  }

  /** @type {(node: Node | null, slot: Slot) => void} */
  #item(node, slot) {
    if (!node || isPlainName(node)) return;
    if (node.type === "SpreadElement") this.#visit(node);
    else this.#value(node, slot);
  }

  /** @type {(node: Node | null | undefined, slot: Slot, text?: Node[], name?: Name) => void} */
  #value(node, slot, text, name) {
    if (!node) return;
    // A wrapper would keep a function or a class from taking the name of its variable.
    if (isFunction(node) || node.type.startsWith("Class") || isReadByNode(node) || isExports(slot[1], node)) {
      this.#visit(node, name);
    } else {
      this.#wrap("$rdValue", node, slot, text ?? [node], name);
    }
  }

  /** @type {(node: Node, role: string) => void} */
  #condition(node, role) {
    this.#wrap("$rdTest", node, [role], [node]);
  }

  /** @type {(call: string, node: Node, slot: Slot, text: Node[], name?: Name) => void} */
  #wrap(call, node, slot, text, name) {
    const [before, after] = node.type === "SequenceExpression" ? ["(", "))"] : ["", ")"];
    /** @type {Opening} */
    const open = (site) => `${call}(${site},${before}`;
    this.#site("value", node, slot, text, open, after, () => this.#visitInside(node, name));
  }

  /**
   * Puts text around a node.
   * @param {FoundSite["kind"]} kind
   * @param {Node} node
   * @param {Slot} slot
   * @param {Node[]} text
   * @param {Opening} open
   * @param {string} close
   * @param {() => void} visitInside
   */
  #site(kind, node, slot, text, open, close, visitInside) {
    const site = this.#add(kind, node, slot, text, this.#splicer.insert(node.start, open(this.#nextSite())));
    visitInside();
    site.to = this.#splicer.insert(node.end, close);
  }

  #nextSite() {
    return `${firstSite}+${this.sites.length}`;
  }

  /** @type {(kind: FoundSite["kind"], node: Node, slot: Slot, text: Node[], from: number) => FoundSite} */
  #add(kind, node, slot, text, from) {
    const site = { kind, node, slot, text, function: this.#function, parent: this.#parent, from, to: from };
    this.sites.push(site);
    return site;
  }
}

/** @type {(statement: Node) => Slot} */
function slotOf({ type, expression }) {
  const target = expression?.type === "AssignmentExpression" ? expression.left : undefined;
  if (target || expression?.type === "UpdateExpression") return ["assign", target ?? expression.argument];
  return expression?.callee ? ["call", expression.callee] : [type];
}

/**
 * @param {string} source
 * @param {Node} program
 */
function rewrite(source, program) {
  const rewriter = new Rewriter(source);
  return { code: rewriter.rewrite(program), sites: rewriter.sites };
}

module.exports = { rewrite };
