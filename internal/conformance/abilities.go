package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/replayd/replayd/internal/jsontree"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// observe calls a method that must only look, at each stop.
func (c *checker) observe(method string, call func(child *process.Child, step int) error) (Result, error) {
	run, err := c.interrupt(call)
	if err != nil {
		return Result{}, err
	}
	if c.failed("fresh-run") {
		return ok("is well formed")
	}
	if step, left := c.leaves(run); left {
		return fault("Let it only read. Look for a sort in place, a random number drawn, or a cache that it fills.", "calling %s changes the run, from step %d", method, step)
	}
	return ok("is well formed at %d steps, and does not change the run", len(c.stops()))
}

func (c *checker) snapshot() (Result, error) {
	if !c.report.Capabilities.Snapshots {
		return skip("not declared, so seeking back starts from the beginning")
	}
	return c.observe("snapshot", func(child *process.Child, _ int) error {
		_, err := child.Snapshot()
		return err
	})
}

// A save is a snapshot, and the checksum that it must restore to.
type save struct {
	step     int
	snapshot []byte
	checksum sim.Checksum
}

func (c *checker) restore() (Result, error) {
	if !c.report.Capabilities.Snapshots {
		return skip("snapshots are not declared")
	}
	stops := c.stops()
	var saves []save
	var maker *process.Child
	_, err := c.interrupt(func(child *process.Child, step int) (err error) {
		if maker = child; step != stops[len(stops)/4] && step != stops[len(stops)*2/3] {
			return nil
		}
		s := save{step: step}
		if s.checksum, err = child.Checksum(); err == nil {
			s.snapshot, err = child.Snapshot()
		}
		saves = append(saves, s)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	rewound, rewindErr := c.resume(maker, saves[0], "in the process that has run on")
	// What a fresh process lacks says more, so it is reported first.
	for _, s := range saves {
		child, err := c.launch(c.Command)
		if err == nil {
			err = child.Reset(c.setup())
		}
		if err != nil {
			return Result{}, err
		}
		if result, err := c.resume(child, s, "in a fresh process"); result.Status != OK {
			return result, err
		}
	}
	return rewound, rewindErr
}

func (c *checker) resume(child *process.Child, from save, where string) (Result, error) {
	const mend = "Put all that later steps depend on in the snapshot, by value, and have restore replace all of it: generators, counters, held inputs, the order of lists, the solver's caches. " +
		"If the engine's snapshots cannot be exact, do not declare them."
	if err := child.Restore(from.step, from.snapshot); err != nil {
		return Result{}, fmt.Errorf("%s, %w", where, err)
	}
	sum, err := child.Checksum()
	if err != nil {
		return Result{}, err
	}
	if sum != from.checksum {
		return fault(mend, "%s, the snapshot of step %d restores to the checksum %s, not %s", where, from.step, sum, from.checksum)
	}
	run, err := singly(child, c.script, from.step, c.last())
	if err != nil {
		return Result{}, fmt.Errorf("after restoring step %d %s, %w", from.step, where, err)
	}
	if i := c.plain[from.step-c.first():].differs(run); i >= 0 {
		return fault(mend, "%s, the snapshot of step %d restores to the right checksum, but the run from it differs at step %d", where, from.step, from.step+1+i)
	}
	return ok("gives the same checksum and run, in a fresh process and in a used one")
}

func (c *checker) state() (Result, error) {
	if !c.report.Capabilities.State {
		return skip("not declared, so a bisect gives the step but no field")
	}
	var last json.RawMessage
	var used *process.Child
	result, err := c.observe("state", func(child *process.Child, _ int) error {
		state, err := child.State()
		last, _ = state.(json.RawMessage)
		used = child
		return err
	})
	if result.Status != OK {
		return result, err
	}
	const mend = "Give an object with the world's fields, not text that holds them."
	tree, err := jsontree.Parse(last)
	switch {
	case err != nil:
		return fault(mend, "it cannot be read: %v", err)
	case tree.Kind == jsontree.String || tree.Kind == jsontree.Null || tree.Compact() == "{}":
		return warn(mend, "it has no fields to name: %.60s", tree.Compact())
	case c.failed("second-reset"):
		return result, nil
	}
	diff, err := c.stateAgain(used, last)
	if err == nil && len(diff.Fields) > 0 {
		return warn("A bisect would name such a field in vain. If it is an engine's own id, which counts on across resets, use one that reset starts again. If it is only for show, leave it out.",
			"a second run in one process has the same checksums, but differs in %.80s at step %d", diff.Fields[0].Path, c.last())
	}
	if err == nil && c.report.Capabilities.Snapshots && !c.failed("snapshot") && !c.failed("restore") {
		diff, err = c.stateRestored(used)
	}
	if err != nil || len(diff.Fields) == 0 {
		return result, err
	}
	return warn("Put it in the snapshot, or leave it out of the state. Otherwise the editor and the debugger show a wrong value for it after a seek.",
		"a snapshot of step %d restores to the same checksum, but not to the same %.80s", c.last(), diff.Fields[0].Path)
}

// stateRestored moves a copy's last step into a fresh process, and compares the two states.
func (c *checker) stateRestored(child *process.Child) (diverge.Diff, error) {
	snapshot, snapshotErr := child.Snapshot()
	before, stateErr := child.State()
	if err := cmp.Or(snapshotErr, stateErr); err != nil {
		return diverge.Diff{}, err
	}
	fresh, err := c.launch(c.Command)
	if err != nil {
		return diverge.Diff{}, err
	}
	if err := cmp.Or(fresh.Reset(c.setup()), fresh.Restore(c.last(), snapshot)); err != nil {
		return diverge.Diff{}, err
	}
	after, err := fresh.State()
	if err != nil {
		return diverge.Diff{}, err
	}
	return diverge.States(before.(json.RawMessage), after.(json.RawMessage), diverge.Filter{})
}

// stateAgain repeats the plain run in a copy that has just ended it, and compares the two last states.
func (c *checker) stateAgain(child *process.Child, before json.RawMessage) (diverge.Diff, error) {
	if err := c.rewind(child); err != nil {
		return diverge.Diff{}, err
	}
	run, err := singly(child, c.script, c.first(), c.last())
	if _, left := c.leaves(run); err != nil || left {
		return diverge.Diff{}, err
	}
	after, err := child.State()
	if err != nil {
		return diverge.Diff{}, err
	}
	return diverge.States(before, after.(json.RawMessage), diverge.Filter{})
}

func (c *checker) parts() (Result, error) {
	const mend = `When run has "parts":true, give "parts": for each step run, the object that checksum would give there.`
	if !c.report.Capabilities.Parts {
		return skip("not declared")
	}
	child, err := c.begin()
	if err != nil {
		return Result{}, err
	}
	ran, err := child.RunBatch(sim.Batch{From: c.first(), Count: len(c.plain), Inputs: c.script(c.first(), c.last()), Checksums: true, Parts: true})
	if err != nil {
		return fault(mend, "%v", err)
	}
	if ran.Parts == nil {
		return fault(mend, "they are declared, but run gives none")
	}
	parts, err := child.Parts()
	switch {
	case err != nil:
		return Result{}, err
	case parts == nil:
		return warn(`Add "parts" to the result of checksum too.`, "run gives them, but checksum does not")
	case !maps.Equal(parts, ran.Parts[len(ran.Parts)-1]):
		return fault(mend, "at step %d, run and checksum give different parts", c.last())
	}
	if step, left := c.leaves(ran.Checksums); left && !c.failed("inputs") {
		return fault("Let hashing change nothing.", "asking for parts changes the run, from step %d", step)
	}
	return ok("run and checksum give the same parts")
}
