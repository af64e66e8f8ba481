package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/base/progress"
)

// A request is one call that has not been answered yet.
type request struct {
	id     jsonrpc2.ID
	method method
	params json.RawMessage
	routing
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// routing is the members of any request's params that dispatching needs.
type routing struct {
	Player        string          `json:"player"`
	Approximate   bool            `json:"approximate"`
	WorkDoneToken json.RawMessage `json:"workDoneToken"`
}

// A queue holds one player's waiting requests. It exists while a goroutine serves it.
type queue struct{ waiting []*request }

func (s *server) dispatch(id jsonrpc2.ID, name string, params json.RawMessage) {
	i := slices.IndexFunc(methods, func(m method) bool { return m.name == name })
	if i < 0 {
		s.refuse(id, jsonrpc2.CodeMethodNotFound, fmt.Sprintf("there is no method %q", name))
		return
	}
	r := &request{id: id, method: methods[i], params: params}
	if err := decodeParams(params, &r.routing); err != nil {
		s.reply(id, nil, err)
		return
	}
	if r.movesPlayhead() {
		// Not in its turn: a read before it in the queue may be waiting for a session's search.
		s.hub.WillMove(r.Player)
	}
	if name == "replay/pause" {
		s.beginPause(r.Player)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ctx.Err() != nil:
		s.reply(id, nil, errStopping)
		return
	case s.pending[id] != nil:
		s.refuse(id, jsonrpc2.CodeInvalidRequest, "a request with this id has not been answered yet")
		return
	}
	r.ctx, r.cancel = context.WithCancelCause(s.ctx)
	s.pending[id] = r
	s.inFlight.Add(1)
	if r.method.order == atOnce {
		go s.run(r)
	} else {
		s.enqueue(r)
	}
}

// enqueue needs s.mu.
func (s *server) enqueue(r *request) {
	q := s.queues[r.Player]
	if q == nil {
		q = &queue{}
		s.queues[r.Player] = q
		go s.serveQueue(r.Player, q)
	}
	// Only the last can go: a request behind a seek counts on where it lands.
	if n := len(q.waiting); n > 0 && r.method.name == seekMethod {
		if last := q.waiting[n-1]; last.method.name == seekMethod && last.Approximate {
			q.waiting = q.waiting[:n-1]
			s.abandon(last, errSuperseded)
		}
	}
	q.waiting = append(q.waiting, r)
}

func (s *server) serveQueue(player string, q *queue) {
	for {
		s.mu.Lock()
		if len(q.waiting) == 0 {
			delete(s.queues, player)
			s.mu.Unlock()
			return
		}
		r := q.waiting[0]
		q.waiting = q.waiting[1:]
		s.mu.Unlock()
		s.run(r)
	}
}

func (s *server) cancelRequest(params json.RawMessage) {
	var named struct {
		ID json.RawMessage `json:"id"`
	}
	var id jsonrpc2.ID
	if json.Unmarshal(params, &named) != nil || named.ID == nil || json.Unmarshal(wrapID(named.ID), &id) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.pending[id]
	if r == nil {
		return
	}
	r.cancel(errCancelled)
	if q := s.queues[r.Player]; q != nil {
		if i := slices.Index(q.waiting, r); i >= 0 {
			q.waiting = slices.Delete(q.waiting, i, i+1)
			s.abandon(r, errCancelled)
		}
	}
}

func (s *server) run(r *request) {
	result, err := s.call(r)
	if r.movesPlayhead() {
		s.hub.DidMove(r.Player)
	}
	if err != nil && r.ctx.Err() != nil {
		err = context.Cause(r.ctx)
		if !errors.Is(err, errCancelled) {
			err = errStopping
		}
	}
	s.mu.Lock()
	delete(s.pending, r.id)
	s.mu.Unlock()
	s.answer(r, result, err)
}

// abandon answers a request that never ran. It needs s.mu.
func (s *server) abandon(r *request, err error) {
	delete(s.pending, r.id)
	s.answer(r, nil, err)
}

func (s *server) answer(r *request, result any, err error) {
	s.reply(r.id, result, err)
	r.cancel(nil)
	s.inFlight.Done()
}

func (s *server) call(r *request) (result any, err error) {
	defer panics.Catch(&err)
	ctx := r.ctx
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if token := r.WorkDoneToken; isGiven(token) {
		s.progress(token, workDone{Kind: "begin", Title: r.method.name, Cancellable: true})
		meter := progress.NewMeter(func(message string, fraction float64) {
			s.progress(token, workDone{Kind: "report", Message: message, Percentage: new(int(100 * fraction))})
		})
		defer s.progress(token, workDone{Kind: "end"})
		defer meter.Stop()
		ctx = progress.With(ctx, meter.Update)
	}
	return r.method.call(ctx, s, r.params)
}

// workDone is the value of a $/progress notification.
type workDone struct {
	Kind        string `json:"kind"`
	Title       string `json:"title,omitempty"`
	Cancellable bool   `json:"cancellable,omitempty"`
	Message     string `json:"message,omitempty"`
	Percentage  *int   `json:"percentage,omitempty"`
}

func (s *server) progress(token json.RawMessage, value any) {
	s.notify("$/progress", map[string]any{"token": token, "value": value})
}

func isGiven(token json.RawMessage) bool { return token != nil && string(token) != "null" }
