package conformance

import (
	"cmp"

	"github.com/replayd/replayd/internal/base/jsontree"
)

// judgeCalls passes a tour whose calls of a method have left the run as it is, or may have.
func (c *checker) judgeCalls(t *tour, method string, passed Result) Result {
	if step, differs := c.differsAt(t.run); differs && !c.failed("fresh-run") {
		return fault("It must only read. Look for a sort in place, a random number drawn, or a cache that it fills.",
			"calling %s changes the run, from step %d", method, step)
	}
	return passed
}

// judgeStops is judgeCalls for a method that was called at each stop.
func (c *checker) judgeStops(t *tour, method string) Result {
	if c.failed("fresh-run") {
		return ok("is well formed")
	}
	return c.judgeCalls(t, method, ok("is well formed at %d steps, and does not change the run", len(t.stops)))
}

func (c *checker) snapshot() Result {
	if !c.report.Capabilities.Snapshots {
		return skip("not declared, so seeking back starts from the beginning")
	}
	return c.judgeStops(c.tour(calls{snapshot: true}), "snapshot")
}

func (c *checker) state() Result {
	const mend = "Give an object with the world's fields, not text that holds them."
	if !c.report.Capabilities.State {
		return skip("not declared, so a bisect gives the step but no field")
	}
	t := c.tour(calls{state: true})
	result := c.judgeStops(t, "state")
	tree, err := jsontree.Parse(t.stops[len(t.stops)-1].state)
	switch {
	case result.Status != OK:
		return result
	case err != nil:
		return fault(mend, "it cannot be read: %v", err)
	case tree.Kind == jsontree.String || tree.Kind == jsontree.Null || tree.Compact() == "{}":
		return warn(mend, "it has no fields to name: %.60s", tree.Compact())
	}
	result = c.judgeStopsFloats(result, t.stops)
	if c.failed("second-reset") {
		return result
	}
	if path, differs := c.compareSecondRun(); differs {
		return warn("A bisect would blame this field wrongly. If it is an engine's own id, which keeps counting "+
			"after a reset, use an id that starts again. If it is only for show, leave it out.",
			"a second run in one process has the same checksums, but differs in %.80s at step %d", path, c.last())
	}
	if !c.report.Capabilities.Snapshots || c.failed("snapshot") || c.failed("restore") {
		return result
	}
	return cmp.Or(c.findLostField(), result)
}

// compareSecondRun makes the plain run twice in one process, and compares the two last states.
func (c *checker) compareSecondRun() (path string, differs bool) {
	if c.singleRun() {
		return "", false
	}
	child := c.beginAgain()
	must(runSingly(child, c.script, c.first(), c.last()))
	before := stateOf(child)
	abortIf(child.Reset(c.setup()))
	if c.plain.differs(must(runSingly(c.goToFirstStep(child), c.script, c.first(), c.last()))) >= 0 {
		return "", false
	}
	return firstField(before, stateOf(child))
}
