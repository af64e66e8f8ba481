package conformance

import (
	"slices"

	"github.com/replayd/replayd/sim"
)

const inputsMend = `Apply each input just before the step that its "step" names, in the order given. ` +
	`That number counts from the start of the game, not of the request.`

func (c *checker) inputs() Result {
	inputs := c.script(c.first(), c.last())
	switch {
	case !c.report.Capabilities.Inputs:
		return skip("not declared, so it can play only recordings with no inputs")
	case c.Recording == nil:
		return skip("name a recording, to supply inputs that this game takes")
	case len(inputs) == 0:
		return skip("the recording has none in steps %d to %d", c.first(), c.last())
	}
	if c.mixedBatch() == nil {
		if step, differs := c.differsAt(c.runInBatches(c.script, len(c.plain))); differs {
			return fault(inputsMend,
				"they land on other steps in a long request than in single steps: the runs differ at step %d", step)
		}
	}
	noEffect := slices.Equal(c.runMadeUp(c.beginAgain(), idle), c.plain)
	found := c.againstRecording(c.plain, nil)
	afterInput := found.Diverged && found.LastMatch == found.To-1 && c.hasInput(found.LastMatch)
	switch {
	// Inputs may do nothing, but these did something when they were recorded.
	case noEffect && afterInput:
		return fault(inputsMend, "they are ignored: the run is the same without them, "+
			"and differs from the recording at step %d, just after an input", found.To)
	case noEffect:
		return warn("That is right if these inputs do nothing. Otherwise apply them, and hash what they change.",
			"the run is the same without the %d inputs", len(inputs))
	case found.Diverged && c.inputsAreLate(found.To):
		return fault(inputsMend+" The game must record them at that same point.", "they act a step late: "+
			"the run differs from the recording at step %d, but matches it if each is sent a step sooner", found.To)
	}
	return ok("%d inputs change the run, alike in long and short requests", len(inputs))
}

// inputsAreLate reports whether sending them sooner mends a mismatch. An input
// that is applied after a step is then in the checksum of its own step, so those do not count.
func (c *checker) inputsAreLate(mismatch int) bool {
	if !c.againstRecording(c.plain, c.hasInput).Diverged {
		return false
	}
	run := c.runMadeUp(c.beginAgain(), c.oneStepSooner)
	found := c.againstRecording(run, c.hasInput)
	return !found.Diverged && found.LastMatch >= mismatch && len(run) == len(c.plain)
}

// oneStepSooner is the script with each input moved back by a step.
func (c *checker) oneStepSooner(from, to int) []sim.Input {
	inputs := slices.Clone(c.script(from+1, to+1))
	for i := range inputs {
		inputs[i].Step--
	}
	return inputs
}
