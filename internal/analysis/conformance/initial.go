package conformance

import (
	"errors"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// initialSnapshot chooses how the later checks start. They start from a reset
// alone where that gives the recording's start, so that a snapshot can neither
// hide a fault of reset nor pass its own off as one. A single run has no second
// reset to check, so it starts as a replay does.
//
// It takes the copy that reset has left running, and leaves one at the first step.
func (c *checker) initialSnapshot() Result {
	if c.Recording == nil || !c.Recording.StartsFromSnapshot() {
		return ok("is from reset, with no snapshot")
	}
	if c.report.Capabilities.Snapshots && !c.singleRun() && c.resetGivesRecordedStart() {
		return ok("is from reset, which gives the first recorded checksum")
	}
	c.fromSnapshot = true
	err := attempt(func() {
		if c.running == nil {
			c.launchAndReset()
		}
		c.goToFirstStep(c.running)
	})
	switch {
	case errors.Is(err, replay.ErrArgument):
		abortIf(obstacle{err})
	case refused(err):
		return fault("If the snapshots' layout has changed, record it again. Otherwise fix restore.", "%v", err)
	case err != nil:
		return failedCall(err)
	case !c.report.Capabilities.Snapshots:
		c.fromSnapshot, c.asksChecksumFirst = false, true
		return ok("is from reset, which gives the checksum of the initial snapshot")
	}
	return ok("is from the initial snapshot, which replaces the state after reset")
}

// resetGivesRecordedStart goes by the recording's first checksum. Later checks report any failure.
func (c *checker) resetGivesRecordedStart() bool {
	checksums := c.Recording.Checksums()
	if c.first() > 0 || checksums.Len() == 0 {
		return false
	}
	step, want := checksums.Entry(0)
	if step > c.goal() {
		return false
	}
	var got sim.Checksum
	err := attempt(func() {
		must(runSingly(c.running, c.script, 0, step))
		got = must(c.running.Checksum())
	})
	gives := err == nil && got == want
	if err != nil || step > 0 {
		c.stop()
	}
	if gives && step > 0 {
		c.begin()
	}
	c.asksChecksumFirst = gives && step == 0
	return gives
}

// replay runs a copy as a player would, from the initial snapshot. After an
// error it returns the steps that did run.
func (c *checker) replay(child *process.Child) (timeline, error) {
	if err := c.Recording.Start(child); err != nil {
		return nil, err
	}
	return runSingly(child, c.script, c.first(), c.last())
}

// recorded only warns, since a sound target may be another build than was recorded.
func (c *checker) recorded() Result {
	if c.Recording == nil {
		return skip("none was named")
	}
	found := c.againstRecording(c.plain, nil)
	// The checks started from a reset, but a player would restore the initial snapshot.
	if !c.fromSnapshot && c.Recording.StartsFromSnapshot() && c.report.Capabilities.Snapshots {
		fromReset := found
		run, err := c.replay(c.resetAgain())
		found = c.againstRecording(run, nil)
		switch {
		case err != nil:
			c.stop()
			return c.badInitialSnapshot("it cannot be run from its snapshot of step 0: %v", err)
		case found.Diverged && (!fromReset.Diverged || found.To < fromReset.To):
			return c.badInitialSnapshot("its snapshot of step 0 loses state: the run from it differs "+
				"from the recording at step %d, and the run from a reset does not", found.To)
		}
	}
	switch {
	case found.Diverged:
		return warn("The game has changed, or it did something that was not recorded.",
			"the run differs from the recorded checksums at step %d", found.To).
			with(note.Bisect, " {action} names the field.")
	case found.LastMatch < 0:
		return skip("it has no checksums in steps %d to %d", c.first()+1, c.last())
	}
	return ok("its checksums match up to step %d", found.LastMatch)
}

func (c *checker) badInitialSnapshot(format string, args ...any) Result {
	mend := "The snapshot is old, since new ones restore well."
	if c.failed("restore") || c.failed("snapshot") {
		mend = "Fix the snapshots first."
	}
	return warn(mend, format, args...).with(note.FromReset, " Record the file again with {record} {action}.")
}

// againstRecording compares a run from the first step with the recorded checksums, but for the steps to ignore.
func (c *checker) againstRecording(run timeline, ignore func(step int) bool) diverge.Comparison {
	found := diverge.Comparison{LastMatch: -1}
	for i, checksum := range run {
		step := c.first() + 1 + i
		recorded, has := c.Recording.Checksums().At(step)
		if has && !found.Diverged && (ignore == nil || !ignore(step)) {
			found.Add(step, recorded == checksum)
		}
	}
	return found
}
