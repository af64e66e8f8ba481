package dap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/google/go-dap"

	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/host"
)

// A request is one that has not been dealt with yet.
type request struct {
	dap.Request
	Arguments json.RawMessage `json:"arguments"`

	handler
	ctx      context.Context
	cancel   context.CancelCauseFunc
	answered atomic.Bool
}

// ownRequest returns work that the session gives itself. It needs no answer, and is cancelled as a move is.
func ownRequest(call handlerFunc) *request {
	r := &request{handler: handler{call: call, moves: true}}
	r.answered.Store(true)
	return r
}

// ownUpdate is ownRequest for work that brings the client up to date, which neither a pause nor the editor ends.
func ownUpdate(call handlerFunc) *request {
	r := ownRequest(call)
	r.moves = false
	return r
}

// postponed returns a request that the reader has begun, for the worker to finish and answer.
func postponed(r *request, finish handlerFunc) *request {
	return &request{Request: r.Request, handler: handler{call: finish}}
}

type response struct {
	dap.Response
	Body any `json:"body,omitempty"`
}

type event struct {
	dap.Event
	Body any `json:"body,omitempty"`
}

// A handlerFunc replies itself, since some events must follow the reply, or returns an error.
type handlerFunc = func(*session, *request) error

type handler struct {
	call        handlerFunc
	order       order
	needsLaunch bool
	// moves is set if a pause ends it.
	moves bool
}

// An order says when a request runs.
type order int

const (
	inOrder order = iota
	// interrupting requests run in order, but first end every move before them.
	interrupting
	// atOnce requests run on the reader, so they may not wait for anything.
	atOnce
)

var handlers = map[string]handler{
	"initialize":        {call: with((*session).initialize), order: atOnce},
	"launch":            {call: with((*session).launch), moves: true},
	"attach":            {call: attach},
	"configurationDone": {call: (*session).configurationDone, moves: true},
	"restart":           {call: with((*session).restart), order: interrupting, needsLaunch: true, moves: true},
	"disconnect":        {call: (*session).disconnect, order: interrupting},
	"cancel":            {call: with((*session).cancel), order: atOnce},

	"setBreakpoints":          {call: with((*session).setLines), order: atOnce},
	"setFunctionBreakpoints":  {call: with((*session).setConditions), order: atOnce},
	"setDataBreakpoints":      {call: with((*session).setChanges), order: atOnce},
	"setExceptionBreakpoints": {call: with((*session).setFilters), order: atOnce},
	"dataBreakpointInfo":      {call: with((*session).dataBreakpointInfo), needsLaunch: true},

	"next":            {call: stepBy(1, (*host.Player).Step), needsLaunch: true, moves: true},
	"stepBack":        {call: stepBy(-1, (*host.Player).Step), needsLaunch: true, moves: true},
	"stepIn":          {call: stepBy(1, (*host.Player).Frame), needsLaunch: true, moves: true},
	"stepOut":         {call: stepBy(-1, (*host.Player).Frame), needsLaunch: true, moves: true},
	"continue":        {call: resume(false), needsLaunch: true, moves: true},
	"reverseContinue": {call: resume(true), needsLaunch: true, moves: true},
	"goto":            {call: with((*session).goTo), needsLaunch: true, moves: true},
	"replayd/seek":    {call: with((*session).seek), order: interrupting, needsLaunch: true, moves: true},
	"pause":           {call: (*session).pause, order: atOnce},

	"threads":       {call: (*session).threads, order: atOnce},
	"stackTrace":    {call: with((*session).stackTrace), needsLaunch: true},
	"scopes":        {call: with((*session).scopes), needsLaunch: true},
	"variables":     {call: with((*session).variables), needsLaunch: true},
	"evaluate":      {call: with((*session).evaluate), needsLaunch: true},
	"exceptionInfo": {call: (*session).exceptionInfo, needsLaunch: true},
	"source":        {call: with((*session).source), needsLaunch: true},
	"loadedSources": {call: (*session).loadedSources, needsLaunch: true},
	"gotoTargets":   {call: with((*session).gotoTargets), needsLaunch: true},
}

// with decodes a handler's arguments.
func with[A any](call func(*session, *request, A) error) handlerFunc {
	return func(s *session, r *request) error {
		var arguments A
		if r.Arguments == nil {
			return call(s, r, arguments)
		}
		err := json.Unmarshal(r.Arguments, &arguments)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return fmt.Errorf("in %s, %q cannot be a JSON %s", r.Command, wrong.Field, wrong.Value)
		} else if ok {
			return fmt.Errorf("the arguments of %s must be an object", r.Command)
		} else if err != nil {
			return err
		}
		return call(s, r, arguments)
	}
}

var (
	// The protocol gives the first a meaning by its text.
	errCancelled = errors.New("cancelled")
	errPaused    = errors.New("paused")
)

func (s *session) reply(r *request, body any) {
	r.answered.Store(true)
	s.send(&response{dap.Response{RequestSeq: r.Seq, Command: r.Command, Success: true}, body})
}

func (s *session) refuse(r *request, err error) {
	message := plain.Text(errorText(err))
	if r.answered.Load() {
		s.print("stderr", "%s", message)
		return
	}
	if r.ctx != nil && r.ctx.Err() != nil {
		message = errCancelled.Error()
	}
	// A format would take the user's braces for variables.
	detail := &dap.ErrorMessage{Id: 1, Format: message, ShowUser: r.Command == "launch" || r.Command == "restart"}
	if strings.Contains(message, "{") {
		detail.Format = "{_message}"
		detail.Variables = map[string]string{"_message": message}
	}
	r.answered.Store(true)
	failure := dap.Response{RequestSeq: r.Seq, Command: r.Command, Message: message}
	s.send(&response{failure, dap.ErrorResponseBody{Error: detail}})
}

func (s *session) emit(name string, body any) { s.send(&event{dap.Event{Event: name}, body}) }

// print adds a line to the Debug Console.
func (s *session) print(category, format string, args ...any) {
	s.emit("output", dap.OutputEventBody{Category: category, Output: plain.Text(fmt.Sprintf(format, args...)) + "\n"})
}

// withProgress shows a request's work, if it takes long, until done is called.
func (s *session) withProgress(r *request, title string) (_ context.Context, done func()) {
	if !s.features().SupportsProgressReporting {
		return r.ctx, func() {}
	}
	id := strconv.Itoa(r.Seq)
	started := false
	meter := progress.NewMeter(func(message string, fraction float64) {
		percent := int(100 * fraction)
		if started {
			s.emit("progressUpdate", dap.ProgressUpdateEventBody{ProgressId: id, Message: message, Percentage: percent})
			return
		}
		started = true
		s.emit("progressStart", dap.ProgressStartEventBody{
			ProgressId: id, Title: title, Cancellable: true, Message: message, Percentage: percent,
		})
	})
	return progress.With(r.ctx, meter.Update), func() {
		meter.Stop()
		if started {
			s.emit("progressEnd", dap.ProgressEndEventBody{ProgressId: id})
		}
	}
}

func (s *session) cancel(r *request, arguments dap.CancelArguments) error {
	s.reply(r, nil)
	s.cancelWhere(errPaused, func(other *request) bool {
		return other.Seq == arguments.RequestId || strconv.Itoa(other.Seq) == arguments.ProgressId
	})
	return nil
}
