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
	reason := fmt.Sprintf("it gave no answer within %v, so it was stopped", timeout)
	switch {
	case c.nearMiss.Load() == id:
		reason += `; a line of its output resembles an answer, but an answer is a JSON object with "jsonrpc":"2.0"`
	case id == 1:
		reason += "; a target answers each request with one line on stdout, and flushes it"
	}
	return &Error{Kind: Hang, reason: reason}
}

// failure waits for the child's end, and says what brought it about.
func (c *connection) failure(method, call string) error {
	<-c.done
	c.mu.Lock()
	defer c.mu.Unlock()
	failure := Error{ExitCode: -1}
	switch cause := c.cause.(type) {
	case nil:
		failure.Kind = Crash
		failure.ExitCode, failure.Signal, failure.reason = describeExit(c.exit)
	case *Error:
		failure.Kind, failure.reason = cause.Kind, cause.reason
	default:
		return cause
	}
	failure.Method, failure.call, failure.Log = method, call, c.log.tail()
	return &failure
}

func (c *connection) nonsense(format string, args ...any) {
	c.abort(&Error{Kind: Nonsense, reason: fmt.Sprintf(format, args...)})
}

// readStdout sorts the child's stdout into answers and log.
func (c *connection) readStdout(lines *lineReader) {
	for {
		line, err := lines.next()
		if err == errLineTooLong {
			c.log.add(line)
			c.nonsense("it printed a line of more than %d MiB, which is the limit for a message", lines.limit>>20)
			return
		}
		if answer, start, end, found := findAnswer(line); found {
			c.log.add(line[:start])
			c.log.add(line[end:])
			c.deliver(answer, line[start:end])
		} else {
			c.log.add(line)
			if err == nil { // a line that a crash cut short is no fault of its own
				c.inspectPrint(line)
			}
		}
		if err != nil {
			go c.lostPipe("stdout")
			return
		}
	}
}

func (c *connection) deliver(answer message, text []byte) {
	switch id := c.awaited.Swap(0); {
	case id == 0:
		c.nonsense("it sent an answer that no request was waiting for: %s", clip(text, 200))
	case !isNumber(answer.ID, id):
		c.nonsense("its answer does not have the request's id, %d: %s", id, clip(text, 200))
	default:
		c.answers <- answer // has room, since each request gets one answer
	}
}

func (c *connection) inspectPrint(line []byte) {
	id := c.awaited.Load()
	if id == 0 || !resemblesAnswer(line, id) {
		return
	}
	c.nearMiss.Store(id)
	if reason, broken := brokenAnswer(line); broken {
		c.nonsense("%s", reason)
	}
}

func (c *connection) readStderr() {
	lines := newLineReader(c.stderr, maxLogLineBytes)
	for {
		line, err := lines.next()
		c.log.add(line)
		if err != nil && err != errLineTooLong {
			return
		}
	}
}
