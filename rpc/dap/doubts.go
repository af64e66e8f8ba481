package dap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-dap"

	"github.com/replayd/replayd/internal/analysis/query"
)

// A misspelt field cannot be told from one that comes later without running the whole recording. So a
// breakpoint is checked against the state at each stop. While it is in doubt it is unverified, but still stops.

// checkBreakpointsSoon has the worker check the breakpoints after the requests that are waiting.
func (s *session) checkBreakpointsSoon() {
	s.enqueue(ownUpdate(func(s *session, r *request) error {
		s.checkBreakpoints(r.ctx)
		return nil
	}))
}

// checkBreakpoints tells the client of the doubts that have come or gone.
func (s *session) checkBreakpoints(ctx context.Context) {
	s.mu.Lock()
	active := s.active()
	s.mu.Unlock()
	s.announceBreakpoints(s.updateDoubts(ctx, active))
}

// updateDoubts checks breakpoints at the step shown, and returns those that have changed.
func (s *session) updateDoubts(ctx context.Context, set []*breakpoint) (changed []dap.Breakpoint) {
	if s.launched == nil || s.launched.arguments.NoDebug {
		return nil
	}
	s.forgetFieldsOfOldCode()
	for _, b := range set {
		if b.fault != nil {
			// Those that come with the launch may be meant for another debugger.
			if s.configured {
				s.warnOnce(b, b.fault)
			}
			continue
		}
		env, err := s.envFor(ctx, b)
		if err != nil {
			continue // A step with no state says nothing about the breakpoint.
		}
		mistake := b.check(env)
		s.mu.Lock()
		b.doubt = describeDoubt(mistake, env.Step)
		if b.verify() {
			changed = append(changed, b.Breakpoint)
		}
		s.mu.Unlock()
		if mistake != nil && !mayComeLater(mistake) {
			s.warnOnce(b, mistake)
		}
	}
	return changed
}

// mayComeLater reports whether a mistake is a missing field that is like no other.
func mayComeLater(mistake error) bool {
	unknown, isUnknown := errors.AsType[*query.UnknownFieldError](mistake)
	return isUnknown && !unknown.Impossible && unknown.Suggestion == ""
}

// warnOnce is for breakpoints with no line, whose state VS Code shows only to a mouse that rests on them.
func (s *session) warnOnce(b *breakpoint, mistake error) {
	s.mu.Lock()
	message, hasLine := b.Message, b.reason == lineReason
	s.mu.Unlock()
	if hasLine || slices.Contains(s.warnings, mistake.Error()) {
		return
	}
	s.warnings = append(s.warnings, mistake.Error())
	firstLine, _, _ := strings.Cut(message, "\n")
	s.print("important", "A %s is unverified: %s", b.reason, firstLine)
}

// forgetFieldsOfOldCode drops what the checkers have seen if the player has reloaded, as a field may have been renamed.
func (s *session) forgetFieldsOfOldCode() {
	revision := s.launched.player.Status().Revision
	if revision == s.checkedRevision {
		return
	}
	s.checkedRevision = revision
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.active() {
		b.checkers = nil
	}
}

// envFor returns as much of the step shown as a breakpoint reads.
func (s *session) envFor(ctx context.Context, b *breakpoint) (query.Env, error) {
	expressions := []*query.Expr{b.stop.Changes, b.stop.When}
	expressions = slices.DeleteFunc(expressions, func(e *query.Expr) bool { return e == nil })
	if len(expressions) == 0 {
		return query.Env{}, nil
	}
	needsState := slices.ContainsFunc(expressions, (*query.Expr).NeedsState)
	needsChecksum := slices.ContainsFunc(expressions, (*query.Expr).NeedsChecksum)
	return s.launched.player.Env(ctx, s.shownStep(), needsState, needsChecksum)
}

// check returns the first mistake in the breakpoint's expressions.
func (b *breakpoint) check(env query.Env) error {
	if b.checkers == nil {
		if b.stop.Changes != nil {
			b.checkers = append(b.checkers, b.stop.Changes.ValueChecker())
		}
		for _, condition := range b.conditions {
			b.checkers = append(b.checkers, condition.ConditionChecker())
		}
	}
	for _, checker := range b.checkers {
		if err := checker.Check(env); err != nil {
			return err
		}
	}
	return nil
}

// describeDoubt returns nil for no mistake.
func describeDoubt(mistake error, step int) error {
	unknown, isUnknown := errors.AsType[*query.UnknownFieldError](mistake)
	switch {
	case mistake == nil:
		return nil
	case !isUnknown:
		return fmt.Errorf("at step %d: %w", step, mistake)
	case unknown.Impossible:
		return errors.New(describeUnknownField(unknown, step))
	}
	const stillWorks = "The breakpoint still works at any step that has the field."
	return errors.New(describeUnknownField(unknown, step) + "\n" + stillWorks)
}

func describeUnknownField(unknown *query.UnknownFieldError, step int) string {
	text := fmt.Sprintf("%v at step %d", unknown, step)
	if unknown.Suggestion != "" {
		text += fmt.Sprintf("; did you mean %s?", unknown.Suggestion)
	}
	return text
}
