package conformance

import (
	"errors"
	"time"

	"github.com/replayd/replayd/sim/process"
)

// A greeting is how a copy took initialize, and the end of its stdin.
type greeting struct {
	// silent is set if it neither answered nor exited.
	answered, silent bool
	took             time.Duration
	exited           bool
}

func (c *checker) startTimeout() time.Duration { return max(c.Command.Timeout, time.Minute) }

// greetAndClose closes stdin behind the first request. Exiting flushes stdout,
// so this gets an answer even from a target that never does.
func (c *checker) greetAndClose() greeting {
	began := time.Now()
	w, err := c.dial()
	if err != nil {
		return greeting{}
	}
	defer w.close()
	w.greet()
	_ = w.stdin.Close()
	if _, err := w.await(c.startTimeout()); err != nil {
		return greeting{silent: errors.Is(err, errSilent)}
	}
	took := time.Since(began)
	return greeting{answered: true, took: took, exited: w.exits(c.Command.Timeout)}
}

func (c *checker) unknownMethod() Result {
	const mend = `Answer it with "error":{"code":-32601,"message":"no such method"}, and go on reading.`
	child := c.running
	if child == nil {
		var err error
		if child, err = c.launch(c.ctx, c.Command); err != nil {
			return skip("this copy did not start: %v", err)
		}
	}
	_, err := child.Call("noSuchMethod", nil)
	accepted := err == nil
	if !fatal(err) {
		// A second answer shows that the target goes on.
		_, err = child.Call("noSuchMethod", nil)
	}
	switch failure, ended := errors.AsType[*process.Error](err); {
	case ended && failure.Kind == process.Crash:
		return fault(mend, "after a method that it does not know, %v", err)
	case ended && failure.Kind == process.Hang:
		return warn(mend, "it gets no answer within %v", c.Command.Timeout)
	case ended:
		return warn(mend, "%v", err)
	case accepted:
		return warn(mend, "it is answered as if it had worked")
	}
	return ok("is refused, and the target goes on")
}

func (c *checker) exit() Result {
	exited := c.greeted.exited
	// A target may see the end of stdin, and exit, before it has answered.
	if !c.greeted.answered {
		w, err := c.dial()
		if err == nil {
			defer w.close()
			w.greet()
			_, err = w.await(c.startTimeout())
		}
		if err != nil {
			return skip("this copy did not start: %v", err)
		}
		_ = w.stdin.Close()
		exited = w.exits(c.Command.Timeout)
	}
	if !exited {
		return fault("Leave the loop at the end of stdin, and stop any timers and threads. "+
			"Otherwise replayd waits half a second for each process, and then kills it.",
			"it still runs %v after stdin was closed", c.Command.Timeout)
	}
	return ok("exits when stdin closes")
}
