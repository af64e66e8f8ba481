package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
)

var shifts = []int{-1, 1, -2, 2, -3, 3}

// droppedInputs is how many inputs are left out in turn, under each shift.
const droppedInputs = 3

// An inputChange is a way in which a recording's inputs may be wrong.
type inputChange struct {
	// The inputs from step from on are moved by shift.
	from, shift int
	// dropped is the index of an input that is left out, or -1.
	dropped int
}

func (c inputChange) applyTo(inputs []sim.Input, first int) []sim.Input {
	var changed []sim.Input
	for i, input := range inputs {
		if input.Step >= c.from {
			input.Step = max(input.Step+c.shift, first)
		}
		if i != c.dropped {
			changed = append(changed, input)
		}
	}
	return changed
}

func needsInputsBeforeDivergence(d *doctor) string {
	switch {
	case !d.againstFile.Diverged:
		return "the recorded checksums match as far as the experiments got"
	case len(d.recording.InputsBetween(d.first, d.againstFile.To+slices.Max(shifts))) == 0:
		return "there are no inputs before the divergence"
	}
	return ""
}

// tryInputShifts moves all the inputs, and then only those from the divergence
// on, as an input delay that changes in mid-match would. Then it also leaves
// out one near the divergence, for a command that the game issues by itself.
func (d *doctor) tryInputShifts(ctx context.Context, allowed time.Duration) (verdict, error) {
	deadline := time.Now().Add(allowed)
	// No shift brings a later input into the run.
	inputs := d.recording.InputsBetween(d.first, d.recording.LastStep()+slices.Max(shifts)+1)
	// A target may well refuse inputs at the wrong step, so a failure needs no tracing.
	script := func(p *probe) {
		p.walker.SkipTrace = func(error) bool { return true }
		straightTo(d.horizon)(p)
	}
	result := passed("no shift of up to %d steps gives the recorded checksums", slices.Max(shifts))
	for i, change := range d.inputChanges() {
		if i > 0 && (time.Now().After(deadline) || !d.schedule.hasTimeFor(1)) {
			unfinished := outOfTime(d.first)
			unfinished.detail += " after " + plain.Count(i, "change") + " to the inputs"
			return unfinished, nil
		}
		changed, err := d.withInputs(change.applyTo(inputs, d.first))
		if err != nil {
			return verdict{}, err
		}
		got, err := d.run(ctx, plan{script: script, recording: changed, expected: new(d.recording.Checksums())})
		if err != nil || got.differs {
			continue
		}
		evidence := fmt.Sprintf(
			"The target differs from the recording at step %d, but matches it up to step %d once %s.",
			d.againstFile.To, got.reached, d.describeChange(change))
		if change.shift == 0 {
			// That input may also be one that another build ignored.
			result.hint = evidence
			break
		}
		finding := newFinding(InputShift, d.againstFile.To, "%s", evidence)
		if change.dropped >= 0 {
			finding.addHint("inputRunsTwice", "The input that was left out runs twice, or never ran in the live game. "+
				"See whether the game issues it by itself.")
		}
		return failed(finding), nil
	}
	return result, context.Cause(ctx)
}

// inputChanges lists the changes to try, the simplest first.
func (d *doctor) inputChanges() []inputChange {
	var changes []inputChange
	for _, from := range slices.Compact([]int{d.first, max(d.againstFile.LastMatch, d.first)}) {
		for _, shift := range shifts {
			changes = append(changes, inputChange{from, shift, -1})
		}
	}
	near := inputsNear(d.recording.Inputs(), d.againstFile)
	for _, shift := range append([]int{0}, shifts...) {
		for _, index := range near {
			changes = append(changes, inputChange{d.first, shift, index})
		}
	}
	return changes
}

// inputsNear returns the indexes of the first inputs that may have led to a divergence.
func inputsNear(inputs []sim.Input, divergence diverge.Comparison) []int {
	var near []int
	for i, input := range inputs {
		if input.Step >= divergence.LastMatch && input.Step < divergence.To && len(near) < droppedInputs {
			near = append(near, i)
		}
	}
	return near
}

func (d *doctor) describeChange(change inputChange) string {
	moved := plain.Count(change.shift, "step") + " later"
	if change.shift < 0 {
		moved = plain.Count(-change.shift, "step") + " earlier"
	}
	switch {
	case change.dropped < 0 && change.from > d.first:
		return fmt.Sprintf("every input from step %d on is %s", change.from, moved)
	case change.dropped < 0:
		return "every input is " + moved
	}
	input := d.recording.Inputs()[change.dropped]
	dropped := fmt.Sprintf("the input %.80s of step %d is left out", input.Payload, input.Step)
	if change.shift == 0 {
		return dropped
	}
	return dropped + ", and every other is " + moved
}
