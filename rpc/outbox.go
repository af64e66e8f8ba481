package rpc

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// maxBacklog is how much a client may leave unread before it counts as gone.
	maxBacklog = 256 << 20
	// flushTime is how long the last messages wait for a client that does not read.
	flushTime = 2 * time.Second
)

var errNotReading = errors.New("the client has stopped reading")

// An outbox writes frames in order from a goroutine of its own, so that a slow
// client never holds up a player or the read loop.
type outbox struct {
	wake, done chan struct{}
	failed     func(error)

	mu      sync.Mutex // guards the fields below
	frames  [][]byte
	backlog int
	closed  bool
}

func newOutbox(out io.Writer, failed func(error)) *outbox {
	o := &outbox{wake: make(chan struct{}, 1), done: make(chan struct{}), failed: failed}
	go o.deliver(out)
	return o
}

func (o *outbox) send(body []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return
	}
	if o.backlog > maxBacklog {
		o.failed(errNotReading)
		return
	}
	frame := append(fmt.Appendf(make([]byte, 0, len(body)+32), "Content-Length: %d\r\n\r\n", len(body)), body...)
	o.frames, o.backlog = append(o.frames, frame), o.backlog+len(frame)
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *outbox) deliver(out io.Writer) {
	defer close(o.done)
	for range o.wake {
		o.mu.Lock()
		frames := o.frames
		o.frames = nil
		o.mu.Unlock()
		for _, frame := range frames {
			if _, err := out.Write(frame); err != nil {
				o.failed(err)
				return
			}
			o.mu.Lock()
			o.backlog -= len(frame)
			o.mu.Unlock()
		}
	}
}

// flush delivers what has been sent, and drops whatever is sent later.
func (o *outbox) flush() {
	o.mu.Lock()
	o.closed = true
	close(o.wake)
	o.mu.Unlock()
	select {
	case <-o.done:
	case <-time.After(flushTime):
	}
}
