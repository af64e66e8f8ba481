// Package dap is the debug adapter: the Debug Adapter Protocol over one player.
// [Serve] runs it alone, and a [Hub] runs it inside the daemon.
// It is a thin front end that orders requests and puts answers into the
// protocol's words, and decides nothing about recordings. docs/debugging.md is
// the reference.
package dap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/go-dap"

	"github.com/replayd/replayd/internal/base/limits"
	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/rpc/internal/framing"
)

const (
	// drainTime lets a client that has sent its last request get its answers.
	drainTime = 2 * time.Second
	// backlog is how many requests may wait.
	backlog = 1 << 16
)

// Options configure the adapter.
type Options struct {
	// Config, if set, is the only replayd.json to use, and is trusted.
	Config string
	// Timeout bounds one call to a target, unless the launch sets another. 0 is the default.
	Timeout time.Duration
}

// A session is one client's. Its goroutines are the reader, which answers what
// must not wait, and the worker, which takes all other requests in order.
type session struct {
	options Options
	ctx     context.Context // ends when the session is to stop
	stop    context.CancelCauseFunc
	queue   chan *request
	// out delivers a message, and never waits.
	out func(message []byte)
	// hub is set for a session inside the daemon, which watches its files, by polling if poll is set.
	hub  *Hub
	poll bool

	sending sync.Mutex // keeps messages in the order of their numbers
	lastSeq int

	// These belong to the worker. Others may read launched under mu.
	launched   *launched
	configured bool
	containers containers
	exception  *dap.ExceptionInfoResponseBody
	// stopStep is the step of the last stop. It is nil until the first.
	stopStep *int
	// editorStep is where the editor is thought to be. It is nil until the first stop.
	editorStep *int
	// stopRevision is the player's at the last stop, and checkedRevision when the breakpoints were last checked.
	stopRevision, checkedRevision int
	// warnings are the mistakes in breakpoints that the user has been told of.
	warnings []string

	// editorRunning is set from when the editor leaves the step of a stop until the next stop.
	editorRunning atomic.Bool

	mu      sync.Mutex // guards the fields below, and the setting of launched
	client  clientFeatures
	pending map[*request]struct{}
	// restartSearch makes a search that is under way start over with new breakpoints.
	restartSearch context.CancelCauseFunc
	// resting fires once the editor's playhead has rested.
	resting *time.Timer
	breakpoints
}

var errDisconnected = errors.New("the client disconnected")

func newSession(ctx context.Context, options Options) *session {
	s := &session{options: options, queue: make(chan *request, backlog), pending: map[*request]struct{}{}}
	s.lines = map[int][]*breakpoint{}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	return s
}

// Serve debugs for one client until it disconnects or goes away, or ctx ends.
// No child process outlives it.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := newSession(ctx, options)
	outbox := framing.NewOutbox(out, func(err error) { s.stop(fmt.Errorf("writing to the client: %w", err)) })
	s.out = outbox.Send
	go s.read(framing.NewReader(in))
	s.work()
	outbox.Flush()
	if cause := context.Cause(s.ctx); !errors.Is(cause, errDisconnected) && !errors.Is(cause, io.EOF) {
		return cause
	}
	return nil
}

func (s *session) read(frames *framing.Reader) {
	for s.ctx.Err() == nil {
		body, err := frames.Next()
		if err != nil {
			// The protocol has no answer to a broken frame, and the client would wait for one.
			stop := func() { s.stop(fmt.Errorf("reading from the client: %w", err)) }
			time.AfterFunc(drainTime, stop)
			s.enqueue(ownRequest(func(*session, *request) error {
				stop()
				return nil
			}))
			return
		}
		s.accept(body)
	}
}

func (s *session) accept(body []byte) {
	r := &request{}
	isRequest := json.Unmarshal(body, r) == nil && r.Type == "request" && r.Command != ""
	tooDeep := limits.CheckNesting("the message", body)
	var known bool
	r.handler, known = handlers[r.Command]
	switch {
	case !isRequest && tooDeep != nil:
		s.print("console", "%v", tooDeep)
	case !isRequest:
		s.print("console", "replayd ignored a message that is not a request: %.80q", body)
	case tooDeep != nil:
		s.refuse(r, tooDeep)
	case !known:
		s.refuse(r, fmt.Errorf("replayd does not support the request %q", r.Command))
	case s.refusesWithoutDebugging(r):
		s.refuse(r, errNoDebug)
	case r.order == atOnce:
		r.ctx = s.ctx
		s.handle(r)
	case r.order == interrupting:
		s.cancelWhere(errCancelled, func(other *request) bool { return r.Command == "disconnect" || other.moves })
		s.enqueue(r)
	case r.order == inOrder:
		s.enqueue(r)
	}
}

// enqueue never waits, or the reader would miss a pause or the client's end.
func (s *session) enqueue(r *request) {
	s.track(r)
	select {
	case s.queue <- r:
	default:
		s.refuse(r, fmt.Errorf("%d requests are waiting already", backlog))
		s.untrack(r)
	}
}

// track gives a request a context that cancelWhere can end.
func (s *session) track(r *request) {
	r.ctx, r.cancel = context.WithCancelCause(s.ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending[r] = struct{}{}
}

func (s *session) untrack(r *request) {
	r.cancel(nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pending, r)
}

func (s *session) cancelWhere(cause error, matches func(*request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for r := range s.pending {
		if matches(r) {
			r.cancel(cause)
		}
	}
}

// setMoving says whether the rest of a request is a move.
func (s *session) setMoving(r *request, moves bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.moves = moves
}

// isMoving reports whether a move that the client asked for is under way or waiting. It needs s.mu.
func (s *session) isMoving() bool {
	for r := range s.pending {
		if r.moves && r.Command != "" {
			return true
		}
	}
	return false
}

// work handles the queue until the session ends, and then closes the launch.
func (s *session) work() {
	defer s.closeLaunch()
	for s.ctx.Err() == nil {
		select {
		case <-s.ctx.Done():
		case r := <-s.queue:
			s.handle(r)
			s.untrack(r)
		}
	}
}

func (s *session) handle(r *request) {
	if r.needsLaunch && s.launched == nil {
		s.refuse(r, errors.New("no recording has been launched"))
		return
	}
	err := panics.Guard(func() error { return r.call(s, r) })()
	switch _, bug := errors.AsType[*panics.Error](err); {
	case bug && r.moves && r.answered.Load() && s.launched != nil:
		// The client thinks that the player is running.
		s.stopped(r, dap.StoppedEventBody{}, err)
	case err != nil:
		s.refuse(r, err)
	}
}

// send numbers a message, and never waits for the client.
func (s *session) send(message dap.Message) {
	s.sending.Lock()
	defer s.sending.Unlock()
	s.lastSeq++
	switch m := message.(type) {
	case *response:
		m.Seq, m.Type = s.lastSeq, "response"
	case *event:
		m.Seq, m.Type = s.lastSeq, "event"
	}
	body, err := json.Marshal(message)
	if err != nil {
		s.stop(fmt.Errorf("writing to the client: %w", err))
		return
	}
	s.out(body)
}
