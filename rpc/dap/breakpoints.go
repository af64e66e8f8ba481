package dap

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-dap"

	"github.com/replayd/replayd/internal/analysis/query"
	"github.com/replayd/replayd/internal/analysis/search"
	"github.com/replayd/replayd/internal/base/plain"
)

const (
	divergenceFilter = "divergence"
	// lineReason is that of a stop at a line breakpoint.
	lineReason = "breakpoint"
)

// breakpoints are the client's, set by set. They may come before the launch.
type breakpoints struct {
	lastID              int
	lines               map[int][]*breakpoint // by source reference
	conditions, changes []*breakpoint
	divergence          bool
}

type breakpoint struct {
	dap.Breakpoint
	stop search.Stop
	// reason is that of the stopped event.
	reason string
	// fault is why it can never be used, and misplaced why its line is no step of this launch.
	fault, misplaced error
	// doubt is what its expressions get wrong at the step shown. Other steps may differ, so it stays in use.
	doubt error
	// conditions are as the user wrote them. The stop has them joined.
	conditions []*query.Expr
	// checkers find the doubt. They belong to the worker.
	checkers []*query.Checker
}

func (b *breakpoints) add(reason string, stop search.Stop, fault error) *breakpoint {
	b.lastID++
	added := &breakpoint{Breakpoint: dap.Breakpoint{Id: b.lastID}, stop: stop, reason: reason, fault: fault}
	if stop.When != nil {
		added.conditions = []*query.Expr{stop.When}
	}
	added.verify()
	return added
}

// verify brings what the client is told up to date, and reports whether that has changed.
func (b *breakpoint) verify() (changed bool) {
	before := b.Message
	b.Message = ""
	if why := cmp.Or(b.misplaced, b.fault, b.doubt); why != nil {
		b.Message = plain.Text(why.Error())
	}
	b.Verified = b.Message == ""
	return b.Message != before
}

// active returns those that a search stops for.
func (b *breakpoints) active() []*breakpoint {
	all := slices.Concat(b.changes, b.conditions)
	for _, reference := range slices.Sorted(maps.Keys(b.lines)) {
		all = append(all, b.lines[reference]...)
	}
	return slices.DeleteFunc(all, func(one *breakpoint) bool { return one.fault != nil || one.misplaced != nil })
}

// replace changes a set under the lock, has it take effect on a search that is under way, and answers
// with it. Only the worker can check it against the state, so the answer waits for that unless the worker is moving.
func (s *session) replace(r *request, change func() []*breakpoint) error {
	s.mu.Lock()
	set := change()
	if s.restartSearch != nil {
		s.restartSearch(errBreakpointsChanged)
	}
	launched := s.launched != nil
	moving := s.isMoving()
	s.mu.Unlock()

	if launched && !moving {
		s.enqueue(postponed(r, func(s *session, r *request) error {
			s.updateDoubts(r.ctx, set)
			s.replyWithSet(r, set)
			return nil
		}))
		return nil
	}
	s.replyWithSet(r, set)
	s.checkBreakpointsSoon()
	return nil
}

func (s *session) replyWithSet(r *request, set []*breakpoint) {
	body := dap.SetBreakpointsResponseBody{Breakpoints: []dap.Breakpoint{}}
	// Under the lock, so that the event for a later change cannot overtake the answer.
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range set {
		body.Breakpoints = append(body.Breakpoints, b.Breakpoint)
	}
	s.reply(r, body)
}

func (s *session) announceBreakpoints(changed []dap.Breakpoint) {
	for _, breakpoint := range changed {
		s.emit("breakpoint", dap.BreakpointEventBody{Reason: "changed", Breakpoint: breakpoint})
	}
}

// optionalCondition returns nil for no text.
func optionalCondition(text, hitCondition string) (*query.Expr, error) {
	if hitCondition != "" {
		return nil, errors.New("a hit count has no meaning in both directions; use a condition on step")
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	return query.Compile(text)
}

func (s *session) setConditions(r *request, arguments dap.SetFunctionBreakpointsArguments) error {
	return s.replace(r, func() []*breakpoint {
		s.conditions = nil
		for _, asked := range arguments.Breakpoints {
			when, err := query.Compile(asked.Name)
			also, alsoErr := optionalCondition(asked.Condition, asked.HitCondition)
			err = cmp.Or(err, alsoErr)
			b := s.add("function breakpoint", search.Stop{When: when}, err)
			if err == nil && also != nil {
				b.conditions = append(b.conditions, also)
				b.stop.When, b.fault = query.Compile(fmt.Sprintf("(%s\n) && (%s\n)", when, also))
				b.verify()
			}
			s.conditions = append(s.conditions, b)
		}
		return s.conditions
	})
}

func (s *session) setChanges(r *request, arguments dap.SetDataBreakpointsArguments) error {
	return s.replace(r, func() []*breakpoint {
		s.changes = nil
		for _, asked := range arguments.Breakpoints {
			value, err := query.CompileValue(asked.DataId)
			when, whenErr := optionalCondition(asked.Condition, asked.HitCondition)
			stop := search.Stop{Changes: value, When: when}
			s.changes = append(s.changes, s.add("data breakpoint", stop, cmp.Or(err, whenErr)))
		}
		return s.changes
	})
}

func (s *session) setFilters(r *request, arguments dap.SetExceptionBreakpointsArguments) error {
	return s.replace(r, func() (set []*breakpoint) {
		s.divergence = slices.Contains(arguments.Filters, divergenceFilter)
		for _, filter := range arguments.Filters {
			var fault error
			if filter != divergenceFilter {
				fault = fmt.Errorf("there is no filter %q, only %q", filter, divergenceFilter)
			}
			set = append(set, s.add("exception", search.Stop{}, fault))
		}
		return set
	})
}

var errNotTheListing = errors.New("replayd stops only on lines of the recording's input listing; " +
	"for a breakpoint in your own code, debug one step in it")

func (s *session) setLines(r *request, arguments dap.SetBreakpointsArguments) error {
	return s.replace(r, func() (set []*breakpoint) {
		for _, asked := range arguments.Breakpoints {
			when, err := optionalCondition(asked.Condition, asked.HitCondition)
			if asked.LogMessage != "" {
				err = errors.New("replayd has no logpoints; use a watch, or a condition that stops")
			}
			b := s.add(lineReason, search.Stop{When: when}, err)
			b.Line = asked.Line
			set = append(set, b)
		}
		s.lines[arguments.Source.SourceReference] = set
		s.placeLines()
		return set
	})
}

// placeLines gives each line breakpoint its step, and returns those that the
// client must be told of. It needs s.mu.
func (s *session) placeLines() (changed []dap.Breakpoint) {
	for reference, set := range s.lines {
		for _, b := range set {
			b.misplaced = errNotTheListing
			if s.launched != nil && s.launched.listing.source.SourceReference == reference {
				var step int
				step, b.misplaced = s.launched.listing.stepAt(b.Line)
				b.stop.At = &step
			}
			if b.verify() {
				changed = append(changed, b.Breakpoint)
			}
		}
	}
	return changed
}

// dataBreakpointInfo names a value by its expression, which outlives any reference.
func (s *session) dataBreakpointInfo(r *request, arguments dap.DataBreakpointInfoArguments) error {
	text := arguments.Name
	if arguments.VariablesReference != 0 {
		c, err := s.containers.get(arguments.VariablesReference)
		if err != nil {
			return err
		}
		text = c.expressionOf(arguments.Name)
	}
	var body dap.DataBreakpointInfoResponseBody
	switch _, err := query.CompileValue(text); {
	case text == "":
		body.Description = "Only a field of the state or an expression can be watched for a change"
	case err != nil:
		body.Description = err.Error()
	default:
		body = dap.DataBreakpointInfoResponseBody{
			DataId: text, Description: text, AccessTypes: []dap.DataBreakpointAccessType{"write"}, CanPersist: true,
		}
	}
	s.reply(r, body)
	return nil
}
