// Package rpc is the daemon: JSON-RPC 2.0 on the base layer of the Language
// Server Protocol. It is a thin front end that decodes, orders and cancels
// requests, and decides nothing about recordings. docs/daemon-protocol.md is
// the reference.
package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/rpc/dap"
	"github.com/replayd/replayd/rpc/internal/framing"
)

// drainTime lets a client that has sent its last request get its answers.
const drainTime = 2 * time.Second

// ErrNoShutdown means that the client left without a shutdown request.
var ErrNoShutdown = errors.New("the client left without asking for a shutdown")

// Options configure the daemon.
type Options struct {
	// Version is told to the client.
	Version string
	// Config, if set, is the only replayd.json to use, and is trusted.
	Config string
	// Timeout bounds one call to a target, unless the client sets another. 0 is the default.
	Timeout time.Duration
}

// A server is one connection. Its goroutines are the library's read loop, the
// outbox, one for each busy player's queue, and one for each other request.
type server struct {
	options Options
	conn    *jsonrpc2.Conn
	// ctx ends when the daemon is to stop, for the reason given to stop.
	ctx  context.Context
	stop context.CancelCauseFunc

	// These are set by initialize, before any request that reads them.
	host    *host.Host
	hub     *dap.Hub
	results *host.ResultWatcher

	mu       sync.Mutex // guards the fields below, and the setting of host
	shutDown bool
	pending  map[jsonrpc2.ID]*request
	queues   map[string]*queue
	inFlight sync.WaitGroup
}

// Serve answers one client until it exits or goes away, or ctx ends. No child
// process outlives it. It returns nil after an orderly shutdown.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := &server{options: options, pending: map[jsonrpc2.ID]*request{}, queues: map[string]*queue{}}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	outbox := framing.NewOutbox(out, func(err error) { s.stop(fmt.Errorf("writing to the client: %w", err)) })
	finished := make(chan struct{})
	transport := &stream{frames: framing.NewReader(in), out: outbox, ended: func() {
		s.drain()
		s.stop(ErrNoShutdown)
		<-finished
	}}
	s.mu.Lock()
	s.conn = jsonrpc2.NewConn(context.Background(), transport, s)
	s.mu.Unlock()

	<-s.ctx.Done()
	s.mu.Lock()
	hub, orderly := s.hub, s.shutDown
	s.mu.Unlock()
	s.inFlight.Wait()
	if hub != nil {
		s.results.Close()
		hub.Close()
	}
	outbox.Flush()
	close(finished)
	_ = s.conn.Close() // It fails only if the read loop has closed it already.
	if cause := context.Cause(s.ctx); !orderly || !errors.Is(cause, ErrNoShutdown) {
		return cause
	}
	return nil
}

// drain gives the requests in flight a moment to finish, and then cancels them.
// Only the read loop calls it, so no more arrive meanwhile.
func (s *server) drain() {
	timer := time.AfterFunc(drainTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, r := range s.pending {
			r.cancel(errStopping)
		}
	})
	defer timer.Stop()
	s.inFlight.Wait()
}

// Handle runs on the read loop, so it sees messages in the order sent.
func (s *server) Handle(_ context.Context, _ *jsonrpc2.Conn, message *jsonrpc2.Request) {
	var params json.RawMessage
	if message.Params != nil {
		params = *message.Params
	}
	s.mu.Lock()
	initialized, shutDown := s.host != nil, s.shutDown
	s.mu.Unlock()
	switch {
	case message.Notif && message.Method == "exit":
		s.stop(ErrNoShutdown)
	case message.Notif && message.Method == "$/cancelRequest":
		s.cancelRequest(params)
	case message.Notif:
	case shutDown:
		s.refuse(message.ID, jsonrpc2.CodeInvalidRequest, "the daemon has been shut down")
	case message.Method == "initialize" && initialized:
		s.refuse(message.ID, jsonrpc2.CodeInvalidRequest, "initialize may be sent only once")
	case message.Method == "initialize":
		result, err := s.initialize(params)
		s.reply(message.ID, result, err)
	case !initialized:
		s.refuse(message.ID, codeNotInitialized, "send initialize first")
	case message.Method == "shutdown":
		s.shutdown()
		s.reply(message.ID, nil, nil)
	default:
		s.dispatch(message.ID, message.Method, params)
	}
}

func (s *server) shutdown() {
	s.mu.Lock()
	s.shutDown = true
	s.mu.Unlock()
	s.drain()
	s.results.Close()
	s.hub.Close()
}

// reply and notify fail only once the client is gone, which the outbox reports.
func (s *server) reply(id jsonrpc2.ID, result any, err error) {
	if err != nil {
		_ = s.conn.ReplyWithError(context.Background(), id, wireError(err))
		return
	}
	encoded, err := encode(result)
	if err != nil {
		s.refuse(id, jsonrpc2.CodeInternalError, "encoding the result: "+err.Error())
		return
	}
	_ = s.conn.SendResponse(context.Background(), &jsonrpc2.Response{ID: id, Result: &encoded})
}

func (s *server) refuse(id jsonrpc2.ID, code int64, message string) {
	s.reply(id, nil, &jsonrpc2.Error{Code: code, Message: message})
}

func encode(result any) (_ json.RawMessage, err error) {
	defer panics.Catch(&err)
	return json.Marshal(result)
}

func (s *server) notify(method string, params any) {
	_ = s.conn.Notify(context.Background(), method, params)
}
