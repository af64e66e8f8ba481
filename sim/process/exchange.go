package process

import (
	"fmt"
	"time"
)

// exchange sends a request and waits for its answer. It reports false if the
// child is dead or dying, and then failure has the reason.
func (c *connection) exchange(id int64, request []byte, timeout time.Duration) (answer message, ok bool) {
	if !c.setCalling(true) {
		return message{}, false
	}
	defer func() { ok = c.setCalling(false) && ok }()
	if timeout > 0 {
		// Ending the child also frees a write that it is not reading.
		watchdog := time.AfterFunc(timeout, func() { c.abort(c.hang(id, timeout)) })
		defer func() { ok = watchdog.Stop() && ok }()
	}
	c.awaited.Store(id)
	c.idleAllowance.Store(c.maxIdleOutput)
	if _, err := c.stdin.Write(request); err != nil {
		c.lostPipe("stdin")
		return message{}, false
	}
	select {
	case answer = <-c.answers:
		c.log.forgetHeadline()
		return answer, true
	case <-c.done:
	}
	select {
	case answer = <-c.answers: // it answered before it exited
		return answer, true
	default:
		return message{}, false
	}
}

// setCalling reports whether there has been no reason to end the child.
func (c *connection) setCalling(calling bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calling = calling && c.cause == nil
	return c.cause == nil
}

func (c *connection) hang(id int64, timeout time.Duration) *Error {
	if lost := c.pipeLost.Load(); lost != nil {
		return lost
	}
	reason := fmt.Sprintf("it gave no answer within %v, so it was stopped", timeout)
	switch {
	case c.resembledID.Load() == id:
		reason += `; a line of its output resembles an answer, but an answer is a JSON object with "jsonrpc":"2.0"`
	case id == 1:
		reason += "; a game must open its session without waiting in a menu, " +
			"and a target with no SDK answers each request with one line on stdout, and flushes it; " +
			"if it is only slow to start, raise the timeout"
	default:
		reason += "; if it is only slow, raise the timeout"
	}
	return &Error{Kind: Hang, reason: reason}
}

// failure waits for the child's end, and says what brought it about.
func (c *connection) failure(method, call string, hide func(string) string) error {
	<-c.done
	c.mu.Lock()
	defer c.mu.Unlock()
	failure := Error{Method: method, ExitCode: -1, call: call, hide: hide}
	switch cause := c.cause.(type) {
	case nil:
		failure.Kind = Crash
		failure.ExitCode, failure.Signal, failure.reason = describeExit(c.exit)
		if failure.ExitCode == 0 && method == "initialize" {
			failure.reason += " before it answered; " +
				"check that this command reaches the call that opens a session or serves the game"
		}
	case *Error:
		failure.Kind, failure.reason = cause.Kind, cause.reason
	default:
		return cause
	}
	failure.Log = c.log.tail()
	return &failure
}

func (c *connection) nonsense(format string, args ...any) {
	c.abort(&Error{Kind: Nonsense, reason: fmt.Sprintf(format, args...)})
}
