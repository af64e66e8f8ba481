package conformance

import (
	"fmt"

	"github.com/replayd/replayd/sim/process"
)

// A restorePlace is a kind of process to restore into, and how to mend what goes wrong there.
type restorePlace struct{ where, mend string }

var (
	freshProcess = restorePlace{"in a fresh process",
		"Put all that later steps depend on in the snapshot, by value, and have restore set all of it: " +
			"generators, counters, held inputs, the order of lists, the solver's caches. " +
			"If the engine's snapshots cannot be exact, do not declare them."}
	usedProcess = restorePlace{"in a process that has run further",
		"A fresh process restores it well, so restore fails to clear something that earlier steps left: " +
			"a cache, a contact list, a solver's order."}
)

func (c *checker) restore() Result {
	if !c.report.Capabilities.Snapshots {
		return skip("snapshots are not declared")
	}
	stops := c.tour(calls{checksum: true, snapshot: true}).stops
	early, late, first := stops[len(stops)/4], stops[len(stops)*2/3], stops[0]
	child := c.launchAndReset()
	result := c.resume(child, early, c.last(), freshProcess)
	if result.Status != OK {
		return result
	}
	for _, s := range []stop{late, first} {
		var inUsed Result
		err := attempt(func() { inUsed = c.resumeUsed(child, s) })
		switch {
		case err != nil:
			inUsed = failedCall(err)
		case inUsed.Status == OK:
			continue
		}
		// What a fresh process lacks says more.
		if inFresh := c.resume(c.launchAndReset(), s, c.last(), freshProcess); inFresh.Status != OK {
			return inFresh
		}
		if c.failed("second-reset") {
			return skip("fix second-reset first")
		}
		return inUsed
	}
	return result
}

// endOfUsedRun returns how far to run from a step in a copy that has run. A game's own loop may count
// the steps of its match, which no restore takes back, so in all it gets no more than the plain run has.
func (c *checker) endOfUsedRun(from int) int {
	if c.singleRun() {
		return from + len(c.plain)/8
	}
	return c.last()
}

// resume restores a snapshot, and runs from it to a step of the plain run.
func (c *checker) resume(child *process.Child, from stop, end int, place restorePlace) Result {
	abortIf(during(place.where, child.Restore(from.step, from.snapshot)))
	if checksum := must(child.Checksum()); checksum != from.checksum {
		return fault(place.mend, "%s, the snapshot of step %d restores to the checksum %s, not %s",
			place.where, from.step, checksum, from.checksum)
	}
	run, err := runSingly(child, c.script, from.step, end)
	if i := c.plain[from.step-c.first():].differs(run); i >= 0 {
		return fault(place.mend,
			"%s, the snapshot of step %d restores to the right checksum, but the run from it differs at step %d",
			place.where, from.step, from.step+1+i)
	}
	abortIf(during(fmt.Sprintf("after restoring step %d %s", from.step, place.where), err))
	return ok("gives the same checksum and run, in a fresh process and in a used one")
}

// resumeUsed is resume in a copy that has run. At the first step it also tries
// a second reset and the initial snapshot, if the checks start from that.
func (c *checker) resumeUsed(child *process.Child, from stop) Result {
	result := c.resume(child, from, c.endOfUsedRun(from.step), usedProcess)
	if result.Status != OK || !c.fromSnapshot || from.step != c.first() || c.singleRun() {
		return result
	}
	run, err := c.replay(child)
	abortIf(during(usedProcess.where, err))
	if step, differs := c.differsAt(run); differs {
		return fault(usedProcess.mend, "%s, the run from the initial snapshot differs at step %d",
			usedProcess.where, step)
	}
	return result
}

// findLostField restores a snapshot of each stop into another process, and warns
// of the first field that is not the same there. Otherwise it returns the zero Result.
func (c *checker) findLostField() Result {
	const mend = "Put it in the snapshot, or leave it out of the state. A rollback or a saved game loses it, " +
		"and seeks are slower, since they cannot use such snapshots."
	stops := c.tour(calls{snapshot: true, state: true}).stops
	child := c.running
	if child == nil || c.fullTour() == nil {
		child = c.launchAndReset()
	}
	for _, s := range stops {
		if !c.singleRun() {
			abortIf(child.Reset(c.setup()))
		}
		abortIf(child.Restore(s.step, s.snapshot))
		if path, lost := firstField(s.state, stateOf(child)); lost {
			return warn(mend, "a snapshot of step %d restores to the same checksum, but not to the same %.80s",
				s.step, path)
		}
	}
	return Result{}
}
