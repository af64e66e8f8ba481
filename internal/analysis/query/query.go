// Package query evaluates the user's expressions at one step of a run. The
// language is expr-lang's, with field paths as verdicts print them, exact
// integers, and fields that may be missing. An expression can only compute, and
// only so much. It never runs a target.
//
// An expression is compiled in three stages:
//
//  1. mask.go replaces what expr-lang cannot parse, such as [id=17], by names of the same length.
//  2. expr-lang parses that text, and rewrite.go replaces the nodes whose meaning differs from
//     expr-lang's by calls of our own operations: reads.go for fields, operators.go for the rest.
//  3. expr-lang checks and compiles the tree.
//
// A missing field gives the value absent, which spreads through operators as NaN does.
package query

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/replayd/replayd/internal/base/jsontree"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

// An Env is what expressions see of one step.
type Env struct {
	Step int
	Time float64
	// Checksum and State are nil where they are not known, and then count as missing.
	Checksum *sim.Checksum
	State    *jsontree.Node
	Inputs   []json.RawMessage
	// FetchState, if set, stands in for State, and is called only if the answer
	// turns on it. It may be called more than once.
	FetchState func() *jsontree.Node
}

// At returns what a recording alone says of a step: its time and its inputs.
func At(recording *replay.Recording, step int) Env {
	env := Env{Step: step, Time: float64(step) * recording.Header().FixedDeltaTime}
	for _, input := range recording.InputsBetween(step, step+1) {
		env.Inputs = append(env.Inputs, input.Payload)
	}
	return env
}

func (env Env) find(path jsontree.Path) *jsontree.Node {
	if env.State == nil && env.FetchState != nil {
		env.State = env.FetchState()
	}
	if env.State == nil {
		return nil
	}
	return env.State.Find(path)
}

// An Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	text    string
	program *vm.Program
	// path is set if the whole expression is one field of the state.
	path                      *jsontree.Path
	needsState, needsChecksum bool
}

// An Error is a fault in an expression, and its place.
type Error struct {
	Text string
	// Offset counts characters, from 0.
	Offset  int
	Message string
}

func (e *Error) Error() string {
	line := strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(e.Text)
	return fmt.Sprintf("%s, at character %d\n  %s\n  %s^", e.Message, e.Offset+1, line, strings.Repeat(" ", e.Offset))
}

// A MissingError says that an expression has no value, as a field is not there.
type MissingError struct{ Path string }

func (e *MissingError) Error() string { return "there is no " + e.Path }

// Compile reads an expression. Its error is an [*Error].
func Compile(text string) (*Expr, error) {
	e := &Expr{text: text}
	if strings.TrimSpace(text) == "" {
		return nil, &Error{text, 0, "the expression is empty"}
	}
	config := newConfig()
	source := mask(text)
	tree, err := parser.ParseWithConfig(source.masked, config)
	if err == nil {
		err = rewrite(e, source, &tree.Node)
	}
	if err == nil {
		_, err = checker.Check(tree, config)
	}
	if err == nil {
		e.program, err = compiler.Compile(tree, config)
	}
	if err != nil {
		return nil, e.placed(err)
	}
	return e, nil
}

// CompileValue is Compile that also takes a lone path as a verdict prints it,
// with no "state." before it.
func CompileValue(text string) (*Expr, error) {
	e, err := Compile(text)
	if err == nil {
		return e, nil
	}
	if path, bad := jsontree.ParsePath(text); bad == nil && text != "" && path.String() == text {
		return Compile(Spell(path))
	}
	return nil, err
}

func newConfig() *conf.Config {
	config := conf.CreateNew()
	config.Optimize = false
	// These read the clock or the time zone files.
	for _, name := range []string{"now", "date", "duration", "timezone"} {
		config.Disabled[name] = true
		delete(config.Builtins, name)
	}
	expr.Function(dispatcher, func(args ...any) (any, error) {
		return args[0].(operation)(args[1].(*evaluation), args[2:])
	})(config)
	return config
}

func (e *Expr) placed(err error) error {
	if at, ok := errors.AsType[*file.Error](err); ok {
		offset := min(max(at.From, 0), len([]rune(e.text)))
		return &Error{e.text, offset, strings.Replace(at.Message, "token EOF", "end", 1)}
	}
	return &Error{e.text, 0, err.Error()}
}

func (e *Expr) String() string { return e.text }

// NeedsState reports whether the expression reads the state.
func (e *Expr) NeedsState() bool { return e.needsState }

// NeedsChecksum reports whether the expression reads the checksum.
func (e *Expr) NeedsChecksum() bool { return e.needsChecksum }

// Path returns the field of the state that the expression is, if it is no more than that.
func (e *Expr) Path() (jsontree.Path, bool) {
	if e.path == nil {
		return nil, false
	}
	return slices.Clone(*e.path), true
}

// Value evaluates the expression. A field comes back digit for digit. The error
// is a [*MissingError] or an [*Error].
func (e *Expr) Value(env Env) (*jsontree.Node, error) {
	if e.path != nil {
		if node := env.find(*e.path); node != nil {
			return node, nil
		}
	}
	value, err := e.evaluate(env, map[int]read{})
	if err != nil {
		return nil, err
	}
	return jsontree.Parse([]byte(encode(value)))
}

// An evaluation is one run of an expression.
type evaluation struct {
	env   Env
	spent int
	// reads has what each read of a field has come to so far.
	reads map[int]read
	// missed is the last field that was not there, and fields those that were.
	missed string
	fields map[*jsontree.Node]any
	// checking is set for a [Checker], which reads both sides of && and ||, and asks why a field is missing.
	checking bool
	// defaulted has the missing fields that ?? or ?. took the place of, if checking.
	defaulted []string
}

func newEvaluation(env Env, reads map[int]read) *evaluation {
	return &evaluation{env: env, reads: reads, fields: map[*jsontree.Node]any{}}
}

// A read is one place in an expression that names a field.
type read struct {
	found   bool
	missing string
	// unknown is set, when checking, if what is missing is a key.
	unknown *UnknownFieldError
}

func (e *Expr) evaluate(env Env, reads map[int]read) (any, error) {
	return e.run(newEvaluation(env, reads))
}

func (e *Expr) run(run *evaluation) (any, error) {
	value, err := vm.Run(e.program, run)
	if gap, ok := value.(absent); ok {
		return nil, &MissingError{gap.path}
	}
	if err != nil {
		// A list with a gap in it has reached a function such as sum. expr-lang's error has no type for that.
		if run.missed != "" && strings.Contains(err.Error(), fmt.Sprintf("%T", absent{})) {
			return nil, &MissingError{run.missed}
		}
		return nil, e.placed(err)
	}
	return value, nil
}
