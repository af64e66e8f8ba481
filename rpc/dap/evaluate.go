package dap

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"github.com/replayd/replayd/internal/analysis/query"
	"github.com/replayd/replayd/internal/analysis/statetree"
)

func (s *session) evaluate(r *request, arguments dap.EvaluateArguments) error {
	text := strings.TrimSpace(arguments.Expression)
	// A watch is evaluated at every stop, so only the console may move.
	if strings.HasPrefix(text, ":") && (arguments.Context == "repl" || arguments.Context == "") {
		return s.jump(r, strings.Fields(text))
	}
	e, err := query.CompileValue(text)
	if err != nil {
		return err
	}
	ctx, done := s.withProgress(r, "Evaluating")
	defer done()
	env, err := s.launched.player.Env(ctx, s.shownStep(), e.NeedsState(), e.NeedsChecksum())
	if err != nil {
		return err
	}
	node, err := e.Value(env)
	if _, isMissing := errors.AsType[*query.MissingError](err); isMissing {
		if unknown, ok := errors.AsType[*query.UnknownFieldError](e.ValueChecker().Check(env)); ok {
			return errors.New(describeUnknownField(unknown, env.Step))
		}
		return fmt.Errorf("%w at step %d", err, env.Step)
	} else if err != nil {
		return err
	}
	expression := "(" + text + ")"
	if path, ok := e.Path(); ok {
		expression = query.Spell(path)
	}
	v := s.containers.variable("", expression, statetree.RowOf(node))
	if arguments.Context == "clipboard" {
		v.Value = node.Compact()
	}
	s.reply(r, dap.EvaluateResponseBody{
		Result: v.Value, Type: v.Type, VariablesReference: v.VariablesReference,
		NamedVariables: v.NamedVariables, IndexedVariables: v.IndexedVariables,
	})
	return nil
}

var errJumpUsage = errors.New("the console takes an expression, or :goto 600, :goto +10 or :goto -10 to jump")

func (s *session) jump(r *request, words []string) error {
	if len(words) != 2 || words[0] != ":goto" {
		return errJumpUsage
	}
	step, err := strconv.Atoi(words[1])
	if err != nil {
		return errJumpUsage
	}
	if strings.ContainsAny(words[1], "+-") {
		status := s.launched.player.Status()
		step = status.Step + min(max(step, status.FirstStep-status.Step), status.LastStep-status.Step)
	}
	if err := s.launched.player.CheckStep(step); err != nil {
		return err
	}
	s.setMoving(r, true)
	s.reply(r, dap.EvaluateResponseBody{Result: fmt.Sprintf("step %d", step)})
	s.announceRunning()
	s.stopped(r, dap.StoppedEventBody{Reason: "goto"}, s.moveTo(r, step))
	return nil
}
