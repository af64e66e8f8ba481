package conformance

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

func (c *checker) initialize() (Result, error) {
	command := c.Command
	// Knowing how long start-up takes spares a target that never flushes the whole minute.
	took, answered := c.greetAndHangUp()
	if answered {
		command.StartTimeout = max(command.Timeout, 2*time.Second) + 4*took
	}
	child, err := c.launch(command)
	if refused(err) && !answered {
		return Result{}, obstacle{err}
	}
	if failure, ended := errors.AsType[*process.Error](err); ended && failure.Kind == process.Hang && answered {
		return fault(flushMend+" Read requests a line at a time, not to the end of stdin.", "its answer comes only once stdin is closed")
	}
	if err != nil {
		return Result{}, err
	}
	info, can := child.Info(), child.Capabilities()
	c.report.Target, c.report.Capabilities = info, can
	if c.Fits != nil {
		if err := c.Fits(info, can); err != nil {
			return Result{}, obstacle{err}
		}
	}
	if strings.TrimSpace(info.Name) == "" {
		return warn("Give it a name, by which recordings find it in replayd.json.", "its name is empty")
	}
	if c.Name != "" && c.Name != strings.TrimSpace(info.Name) {
		return warn(`Make the two the same. Its recordings find it by name, unless "files" lists them.`, "it calls itself %q, but is listed as %q", info.Name, c.Name)
	}
	return ok("%q, version %q", info.Name, info.Version)
}

func (c *checker) reset() (Result, error) {
	_, err := c.begin()
	switch {
	case errors.Is(err, replay.ErrArgument):
		return Result{}, obstacle{err}
	case refused(err) && c.Recording == nil:
		return Result{}, obstacle{fmt.Errorf("%w\nIt was given the seed 7, steps of 1/60 s and no configuration. If it needs others, name a recording", err)}
	case err != nil:
		return Result{}, err
	case c.Recording != nil && c.Recording.HasInitialSnapshot():
		return ok("takes the recording's seed; its initial snapshot then replaces the state")
	case c.Recording != nil:
		return ok("starts as the recording does")
	}
	return ok("takes the seed 7 and steps of 1/60 s")
}

func (c *checker) checksum() (Result, error) {
	child, err := c.begin()
	if err != nil {
		return Result{}, err
	}
	var sums [2]sim.Checksum
	for i := range sums {
		if sums[i], err = child.Checksum(); err != nil {
			return Result{}, err
		}
	}
	if sums[0] != sums[1] {
		return fault("Start each checksum from a fresh hasher, and change nothing while hashing.", "asked twice at step %d, it gives %s and then %s", c.first(), sums[0], sums[1])
	}
	return ok("is well formed, and the same when asked twice")
}

// opening resets a copy and runs a few steps. No initial snapshot hides what
// reset did. After an error it returns the steps that did run.
func (c *checker) opening(child *process.Child, setup sim.Setup) (timeline, error) {
	if err := child.Reset(setup); err != nil {
		return nil, err
	}
	return singly(child, idle, 0, min(len(c.plain), 30))
}

func (c *checker) secondReset() (Result, error) {
	const mend = "Make reset build everything from its params alone: random generators, counters, next ids, held inputs, caches and globals."
	child, err := c.launch(c.Command)
	if err != nil {
		return Result{}, err
	}
	before, err := c.opening(child, c.setup())
	if fatal(err) {
		return Result{}, err
	}
	// A counter that the short opening hardly moved may show only after a whole run.
	for range 2 {
		if err := c.rewind(child); err != nil {
			return Result{}, err
		}
		run, err := singly(child, c.script, c.first(), c.last())
		if err != nil {
			return Result{}, err
		}
		if step, left := c.leaves(run); left {
			return fault(mend, "a second run in one process differs from the first at step %d", step)
		}
	}
	after, err := c.opening(child, c.setup())
	if fatal(err) {
		return Result{}, err
	}
	if i := before.differs(after); i >= 0 {
		return fault(mend, "two runs from the same reset, in one process, differ at step %d", i+1)
	}
	return ok("gives the same run again")
}
