package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/replayd/replayd/internal/base/jsontree"
)

// An operation is a part of an expression that this package evaluates itself.
// The program calls them all through one function, the dispatcher.
type operation func(run *evaluation, args []any) (any, error)

const dispatcher = "$operation"

var (
	variables = []string{"step", "time", "checksum", "inputs", "state"}
	// tests are the functions whose second argument is a condition.
	tests = []string{"all", "none", "any", "one", "filter", "find", "findIndex", "findLast", "findLastIndex", "count"}
)

// A rewriter gives expr-lang's tree our meaning, from the leaves up.
type rewriter struct {
	expr     *Expr
	source   source
	declared map[string]bool
	callees  map[ast.Node]bool
	// paths has the nodes that are one field of the state.
	paths map[ast.Node]jsontree.Path
	at    file.Location
	// count rises with each call and variable made, and so tells them apart.
	count int
	err   error
}

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

func rewrite(e *Expr, s source, root *ast.Node) error {
	r := &rewriter{
		expr: e, source: s,
		declared: map[string]bool{}, callees: map[ast.Node]bool{}, paths: map[ast.Node]jsontree.Path{},
	}
	ast.Walk(root, visitor(r.collectNames))
	ast.Walk(root, visitor(func(node *ast.Node) {
		r.at = (*node).Location()
		*node = r.replacement(*node)
	}))
	if path, ok := r.paths[*root]; ok {
		e.path = &path
	}
	return r.err
}

func (r *rewriter) collectNames(node *ast.Node) {
	r.at = (*node).Location()
	switch n := (*node).(type) {
	case *ast.VariableDeclaratorNode:
		if slices.Contains(variables, n.Name) || strings.HasPrefix(n.Name, "$") {
			r.fail("the name %s is taken", n.Name)
		}
		r.declared[n.Name] = true
	case *ast.CallNode:
		r.callees[n.Callee] = true
	case *ast.MemberNode:
		if _, isID := r.source.ids[n.Property.Location().From]; isID {
			r.callees[n.Property] = true
		}
	}
}

func (r *rewriter) fail(format string, args ...any) {
	if r.err == nil {
		r.err = &file.Error{Location: r.at, Message: fmt.Sprintf(format, args...)}
	}
}

func (r *rewriter) replacement(node ast.Node) ast.Node {
	if r.callees[node] {
		return node
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return r.name(n)
	case *ast.MemberNode:
		return r.member(n)
	case *ast.ChainNode:
		return r.call(orNull, n.Node)
	case *ast.UnaryNode:
		if n.Operator == "-" {
			return r.call(negate, n.Node)
		}
		return r.guard(n, &n.Node)
	case *ast.BinaryNode:
		return r.binary(n)
	case *ast.SliceNode:
		return r.guard(n, &n.Node)
	case *ast.ConditionalNode:
		return r.guard(n, &n.Cond)
	case *ast.ArrayNode, *ast.MapNode:
		return r.call(spendOnContents, n)
	case *ast.PredicateNode:
		n.Node = r.call(spendOnContents, n.Node)
	case *ast.BuiltinNode:
		return r.builtin(n)
	case *ast.CallNode:
		return r.function(n)
	}
	return node
}

func (r *rewriter) name(n *ast.IdentifierNode) ast.Node {
	if value, ok := r.source.wide[r.at.From]; ok {
		return r.call(func(*evaluation, []any) (any, error) { return value, nil })
	}
	switch n.Value {
	case "step":
		return r.call(func(run *evaluation, _ []any) (any, error) { return run.env.Step, nil })
	case "time":
		return r.call(func(run *evaluation, _ []any) (any, error) { return run.env.Time, nil })
	case "checksum":
		r.expr.needsChecksum = true
		return r.call(readChecksum)
	case "inputs":
		return r.call(readInputs)
	case "state":
		r.expr.needsState = true
		return r.field(jsontree.Path{})
	case "null":
		return placed(r.at, &ast.NilNode{})
	}
	if !r.declared[n.Value] {
		r.fail("unknown name %s: there are %s; a field is written as in state.%[1]s",
			string(r.source.text[r.at.From:r.at.To]), strings.Join(variables, ", "))
	}
	return n
}

func (r *rewriter) field(path jsontree.Path) ast.Node {
	node := r.call(readField(r.count, path))
	r.paths[node] = path
	return node
}

func (r *rewriter) member(n *ast.MemberNode) ast.Node {
	from := n.Property.Location().From
	segment, constant := r.source.ids[from]
	switch property := n.Property.(type) {
	case *ast.StringNode:
		segment, constant = jsontree.Segment{Name: property.Value}, true
		if key, ok := r.source.keys[from]; ok {
			segment.Name = key
		}
	case *ast.IntegerNode:
		segment, constant = jsontree.Index(property.Value), true
	}
	if !constant {
		return r.call(readChild(r.count, ""), n.Node, n.Property)
	}
	if path, ok := r.paths[n.Node]; ok {
		return r.field(append(slices.Clone(path), segment))
	}
	key := &ast.ConstantNode{Value: keyOf(segment)}
	return r.call(readChild(r.count, "field "+spellSegment(segment)), n.Node, key)
}

func (r *rewriter) binary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "&&", "and", "||", "or":
		// One side may decide although the other is missing.
		decisive := n.Operator == "||" || n.Operator == "or"
		decides := func(run *evaluation, args []any) (any, error) { return args[0] == decisive && !run.checking, nil }
		return r.let(n.Left, func(left func() ast.Node) ast.Node {
			return r.choose(r.call(decides, left()), left(), r.call(logic(n.Operator, decisive), left(), n.Right))
		})
	case "??":
		n.Left = r.call(orNull, n.Left)
		return n
	case "==", "!=", "<", "<=", ">", ">=":
		return r.call(comparison(n.Operator), n.Left, n.Right)
	case "+", "-", "*", "/", "%":
		return r.call(arithmetic(n.Operator), n.Left, n.Right)
	case "in":
		return r.call(within, n.Left, n.Right)
	}
	return r.guard(n, &n.Left, &n.Right)
}

func (r *rewriter) builtin(n *ast.BuiltinNode) ast.Node {
	var operands []*ast.Node
	for i, argument := range n.Arguments {
		if predicate, ok := argument.(*ast.PredicateNode); !ok {
			operands = append(operands, &n.Arguments[i])
		} else if slices.Contains(tests, n.Name) {
			predicate.Node = r.call(orFalse, predicate.Node)
		}
	}
	return r.guard(r.call(spendOnLength, n), operands...)
}

func (r *rewriter) function(n *ast.CallNode) ast.Node {
	r.at = n.Callee.Location()
	callee, ok := n.Callee.(*ast.IdentifierNode)
	switch {
	case !ok:
		r.fail("values have no methods; write a function, as in len(state.bodies)")
	case meansLength(callee.Value):
		r.fail("unknown function %s; use len()", callee.Value)
	case functions[callee.Value] == nil:
		r.fail("unknown function %s", callee.Value)
	case len(n.Arguments) != 1:
		r.fail("%s takes one number", callee.Value)
	default:
		return r.call(ofNumber(callee.Value), n.Arguments[0])
	}
	return n
}

// guard makes a node missing if any of its operands is.
func (r *rewriter) guard(node ast.Node, operands ...*ast.Node) ast.Node {
	if len(operands) == 0 {
		return node
	}
	return r.let(*operands[0], func(value func() ast.Node) ast.Node {
		*operands[0] = value()
		return r.choose(r.call(isAbsent, value()), value(), r.guard(node, operands[1:]...))
	})
}

func (r *rewriter) let(value ast.Node, body func(use func() ast.Node) ast.Node) ast.Node {
	r.count++
	name := fmt.Sprint("$", r.count)
	use := func() ast.Node { return placed(r.at, &ast.IdentifierNode{Value: name}) }
	return placed(r.at, &ast.VariableDeclaratorNode{Name: name, Value: value, Expr: body(use)})
}

func (r *rewriter) choose(condition, yes, no ast.Node) ast.Node {
	return placed(r.at, &ast.ConditionalNode{Ternary: true, Cond: condition, Exp1: yes, Exp2: no})
}

func (r *rewriter) call(op operation, args ...ast.Node) ast.Node {
	r.count++
	args = append([]ast.Node{&ast.ConstantNode{Value: op}, &ast.IdentifierNode{Value: "$env"}}, args...)
	return placed(r.at, &ast.CallNode{Callee: placed(r.at, &ast.IdentifierNode{Value: dispatcher}), Arguments: args})
}

func placed(at file.Location, node ast.Node) ast.Node {
	node.SetLocation(at)
	return node
}
