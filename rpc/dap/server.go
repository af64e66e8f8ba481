// Package dap is the debug adapter: the Debug Adapter Protocol over one player.
// It is a thin front end that orders requests and puts answers into the
// protocol's words, and decides nothing about recordings. docs/debugging.md is
// the reference.
package dap

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime/debug"
	"sync"
	"time"

	"github.com/google/go-dap"
)

const (
	// drainTime lets a client that has sent its last request get its answers.
	drainTime = 2 * time.Second
	// backlog is how many messages may wait in either direction.
	backlog = 4096
)

// Options configure the adapter.
type Options struct {
	// Config, if set, is the only replayd.json to use, and is trusted.
	Config string
	// Timeout bounds one call to a target, unless the launch sets another. 0 is the default.
	Timeout time.Duration
}

// A session is one connection. Its goroutines are the reader, which answers what
// must not wait; the worker, which takes all other requests in order; and the writer.
type session struct {
	options Options
	ctx     context.Context // ends when the adapter is to stop
	stop    context.CancelCauseFunc
	queue   chan *request
	outbox  chan dap.Message

	// These belong to the worker. The reader may read launched under mu.
	launched   *launched
	configured bool
	containers containers
	exception  *dap.ExceptionInfoResponseBody

	mu      sync.Mutex // guards the fields below, and the setting of launched
	client  clientFeatures
	pending map[*request]struct{}
	// replan makes a search that is under way start over with new breakpoints.
	replan context.CancelCauseFunc
	breakpoints
}

var errDisconnected = errors.New("the client disconnected")

// Serve debugs for one client until it disconnects or goes away, or ctx ends.
// No child process outlives it.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := &session{options: options, queue: make(chan *request, backlog), outbox: make(chan dap.Message, backlog), pending: map[*request]struct{}{}}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	written := make(chan struct{})
	go func() { s.write(out); close(written) }()
	go s.read(bufio.NewReader(in))
	s.work()
	s.close()
	s.send(nil)
	select {
	case <-written:
	case <-time.After(drainTime):
	}
	if cause := context.Cause(s.ctx); !errors.Is(cause, errDisconnected) && !errors.Is(cause, io.EOF) {
		return cause
	}
	return nil
}

func (s *session) read(in *bufio.Reader) {
	for s.ctx.Err() == nil {
		body, err := dap.ReadBaseMessage(in)
		if err != nil {
			// After a broken frame there is no telling where the next one starts.
			cause := fmt.Errorf("reading from the client: %w", err)
			time.AfterFunc(drainTime, func() { s.stop(cause) })
			s.enqueue(&request{ctx: s.ctx, handler: handler{call: func(*session, *request) error { s.stop(cause); return nil }}})
			return
		}
		s.accept(body)
	}
}

func (s *session) accept(body []byte) {
	r := &request{}
	if err := json.Unmarshal(body, r); err != nil || r.Type != "request" || r.Command == "" {
		s.print("console", "replayd ignored a message that is not a request: %.80q", body)
		return
	}
	var known bool
	if r.handler, known = handlers[r.Command]; !known {
		s.refuse(r, fmt.Errorf("replayd does not support the request %q", r.Command))
		return
	}
	switch r.order {
	case inOrder:
	case atOnce:
		r.ctx = s.ctx
		s.handle(r)
		return
	case interrupting:
		s.cancelWhere(errCancelled, func(other *request) bool { return r.Command == "disconnect" || other.moves })
	}
	r.ctx, r.cancel = context.WithCancelCause(s.ctx)
	s.mu.Lock()
	s.pending[r] = struct{}{}
	s.mu.Unlock()
	s.enqueue(r)
}

func (s *session) enqueue(r *request) {
	select {
	case s.queue <- r:
	case <-s.ctx.Done():
	}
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

func (s *session) work() {
	for s.ctx.Err() == nil {
		select {
		case <-s.ctx.Done():
		case r := <-s.queue:
			if s.handle(r); r.cancel != nil {
				s.mu.Lock()
				delete(s.pending, r)
				s.mu.Unlock()
				r.cancel(nil)
			}
		}
	}
}

func (s *session) handle(r *request) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("panic in %s: %v\n%s", r.Command, cause, debug.Stack())
			s.refuse(r, fmt.Errorf("replayd has a bug: %v", cause))
		}
	}()
	if r.needsLaunch && s.launched == nil {
		s.refuse(r, errors.New("no recording has been launched"))
	} else if err := r.call(s, r); err != nil {
		s.refuse(r, err)
	}
}

// write numbers and delivers messages until it gets nil.
func (s *session) write(out io.Writer) {
	seq := 0
	for message := range s.outbox {
		seq++
		switch m := message.(type) {
		case nil:
			return
		case *response:
			m.Seq, m.Type = seq, "response"
		case *event:
			m.Seq, m.Type = seq, "event"
		}
		if err := dap.WriteProtocolMessage(out, message); err != nil {
			s.stop(fmt.Errorf("writing to the client: %w", err))
			return
		}
	}
}

// send drops a message only if the client does not read and the session is over.
func (s *session) send(message dap.Message) {
	select {
	case s.outbox <- message:
		return
	default:
	}
	select {
	case s.outbox <- message:
	case <-s.ctx.Done():
	}
}
