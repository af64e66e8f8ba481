package conformance

import (
	"errors"
	"time"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/sim/process"
)

const (
	idleSteps     = 120
	recordedSteps = 600
)

// goal is the step that the plain run aims for. It is past the first input.
func (c *checker) goal() int {
	if c.Recording == nil {
		return idleSteps
	}
	goal := c.first() + recordedSteps
	if inputs := c.Recording.Inputs(); len(inputs) > 0 {
		goal = max(goal, inputs[0].Step+idleSteps)
	}
	return max(c.first()+1, min(goal, c.Recording.LastStep()))
}

func (c *checker) firstRun() Result { return must(c.plainRun()) }

// makePlainRun uses the running copy, which the check start has left at the first step.
func (c *checker) makePlainRun() Result {
	result := c.runPlainly(c.running)
	c.stop()
	c.startSpares()
	return result
}

func (c *checker) runPlainly(child *process.Child) Result {
	if c.singleRun() && c.Recording != nil && c.Recording.LastStep() == c.first() {
		abortIf(obstacle{errors.New("the recording has no steps to run")})
	}
	// The same steps must later fit in one request, with room to spare.
	deadline := time.Now().Add(c.Command.Timeout / 4)
	var run timeline
	step := c.first()
	for ; step < c.goal() && (len(run) == 0 || time.Now().Before(deadline)); step++ {
		one, err := runBatch(child, c.script, step, step+1)
		if err != nil {
			return c.judgeEarlyEnd(run, err)
		}
		run = append(run, one...)
	}
	c.plain = run
	result := ok("steps %d to %d, one at a time", c.first(), step)
	if step < c.goal() {
		return result.with(note.Timeout, "; a longer {action} goes further")
	}
	return result
}

// judgeEarlyEnd is for a plain run that failed after some steps. That is no fault in a match that nobody played.
func (c *checker) judgeEarlyEnd(run timeline, err error) Result {
	const mend = "That is fine if the game is over by then. Otherwise fix the step."
	step := c.first() + len(run)
	switch excused := c.mayDislikeOurSetup(err); {
	case excused && len(run) > 0:
		c.plain = run
		return warn(mend, "with no inputs it runs only to step %d: %v", step, err)
	case excused && c.singleRun():
		err = needsRecording(err)
	case c.singleRun() && c.Recording != nil && runs.MayBeGameOver(err) && c.againstRecording(run, nil).Diverged:
		c.plain = run
		return warn(mend, "it differs from the recording, and then runs only to step %d: %v", step, err)
	}
	panic(abort{err})
}

const freshRunMend = "Look for a clock, an unseeded generator, a hash map's order, or an address or padding " +
	"in the checksum."

func (c *checker) freshRun() Result {
	step, differs := c.differsAt(c.tour(calls{}).run)
	if !differs {
		return ok("a second process gives the same run")
	}
	result := fault(freshRunMend, "two fresh processes differ by step %d", step)
	if c.fromSnapshot {
		result = fault("See that restore sets everything. "+freshRunMend,
			"two fresh processes that restore the initial snapshot differ by step %d", step)
	}
	return result.with(note.Doctor, " On a recording, {action} names the field.")
}

func (c *checker) runChecksums() Result {
	t := c.tour(calls{checksum: true})
	run, asked := t.run, t.asked
	i := run.differs(asked[1:])
	if i < 0 {
		return c.judgeCalls(t, "checksum", ok("each belongs to the step just run"))
	}
	early := run[i] == asked[i]
	for n := range run {
		// A checksum taken before the step may already have the step's inputs in it.
		early = early && (run[n] == asked[n] || c.hasInput(c.first()+n))
	}
	step := c.first() + i
	if early {
		return fault("Take each checksum after its step: a run gives those of steps from+1 to from+count.",
			"they are off by one: the run from step %d to %d gives the checksum of step %[1]d", step, step+1)
	}
	return fault("Give run and checksum one function, and call it after each step, before the next step's inputs.",
		"at step %d run gives %s, and checksum gives %s", step+1, run[i], asked[i+1])
}

func (c *checker) countZero() Result {
	const mend = `A count of 0 runs nothing, and answers {"checksums":[]}.`
	var run timeline
	err := attempt(func() { run = c.tour(calls{countZero: true}).run })
	if err != nil {
		return fault(mend, "%v", err)
	}
	if step, differs := c.differsAt(run); differs {
		return fault(mend, "a run of 0 steps changes the checksum of step %d", step)
	}
	return ok("a run of 0 steps changes nothing")
}
