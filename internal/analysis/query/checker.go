package query

import (
	"errors"
	"maps"
	"slices"

	"github.com/replayd/replayd/internal/base/jsontree"
)

// A Checker looks for mistakes that show only against a state, such as a misspelt field. A field
// that it has found at one step is never doubted at another. It is not safe for concurrent use.
type Checker struct {
	expr        *Expr
	isCondition bool
	reads       map[int]read
}

// ConditionChecker returns a checker for an expression that must be true or false.
func (e *Expr) ConditionChecker() *Checker { return &Checker{e, true, map[int]read{}} }

// ValueChecker returns a checker for an expression that may give any value.
func (e *Expr) ValueChecker() *Checker { return &Checker{e, false, map[int]read{}} }

// Check returns an [*Error] if the expression fails at a step, or an [*UnknownFieldError]. Lists grow and
// shrink, so a missing item is no mistake. Neither is a field that the expression has a default for.
func (c *Checker) Check(env Env) error {
	_, err := c.expr.Value(env)
	if c.isCondition {
		_, err = c.expr.Condition().Holds(env)
	}
	if _, fails := errors.AsType[*Error](err); fails {
		return err
	}

	maps.DeleteFunc(c.reads, func(_ int, r read) bool { return !r.found })
	run := newEvaluation(env, c.reads)
	run.checking = true
	// This run also reads what && and || would pass over, so its failure means nothing.
	_, _ = c.expr.run(run)
	for _, site := range slices.Sorted(maps.Keys(c.reads)) {
		r := c.reads[site]
		if r.unknown != nil && !slices.Contains(run.defaulted, r.missing) {
			return r.unknown
		}
	}
	return nil
}

// unknownInState says which key of a path the state lacks. It returns nil if only an item of a list is missing.
func unknownInState(env Env, path jsontree.Path) *UnknownFieldError {
	for length := len(path) - 1; length >= 0; length-- {
		parent := env.find(path[:length])
		if parent != nil {
			return unknownBelow([]any{decode(parent)}, path, length)
		}
	}
	return nil
}

// unknownBelow follows a path from one of its segments on. Any item of a list stands in for the one that is named.
func unknownBelow(parents []any, path jsontree.Path, from int) *UnknownFieldError {
	if from == len(path) {
		return nil
	}
	segment := path[from]
	var children []any
	for _, parent := range parents {
		if items, isList := asList(parent); isList && segment.By != jsontree.ByKey {
			children = append(children, items...)
		} else if value, has := child(parent, keyOf(segment)); has {
			children = append(children, value)
		}
	}
	switch {
	case len(children) > 0:
		return unknownBelow(children, path, from+1)
	case segment.By == jsontree.ByKey:
		return unknownKey(parents, Spell(path[:from]), segment.Name)
	}
	return nil
}
