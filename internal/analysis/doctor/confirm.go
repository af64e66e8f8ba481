package doctor

// A run that differs once proves little, since the target may differ by chance.
// So a straight run and the script are repeated in turn, each up to the comparison
// that failed. The script gets the blame only if it differs every time and the
// straight run never does. Both stop at the same step, which also gives the two
// states for the finding's fields.

import (
	"context"
	"fmt"
	"time"

	"github.com/replayd/replayd/replay/diverge"
)

const confirmations = 3

// A variation is a script that should give the straight run, and what it means if it does not.
type variation struct {
	cause  Cause
	script script
	// subject starts the evidence, as in "A second run". tried is the detail if it passes.
	subject, tried string
}

// try runs a variation, and confirms any difference.
func (d *doctor) try(ctx context.Context, v variation, allowed time.Duration) (verdict, error) {
	first, err := d.run(ctx, plan{script: v.script, allowed: allowed})
	switch {
	case err != nil:
		return verdict{}, err
	case first.differs:
		return d.confirm(ctx, v, first)
	case first.reached <= d.first:
		return outOfTime(d.first), nil
	}
	return passed("%s, to step %d", v.tried, first.reached).cutShortIf(first.timedOut, first.reached), nil
}

// confirm turns a difference into a finding.
func (d *doctor) confirm(ctx context.Context, v variation, first outcome) (_ verdict, err error) {
	var plain, lastRepeat outcome
	var differingState []byte
	repeats := 0
	varies := false
	for range confirmations {
		plain, err = d.freshTo(ctx, first.step, &d.straight)
		if err != nil {
			return verdict{}, err
		}
		if plain.differs {
			result := d.freshRunsDiffer(ctx, plain.step)
			d.addFields(ctx, &result.findings[0], v.script, first)
			return result, nil
		}
		if fields := d.diff(first.expectedState, plain.state); len(fields) > 0 {
			return blindSpot("Two fresh runs", first.step, fields), nil
		}
		again, err := d.run(ctx, plan{script: v.script, stopAfter: first.comparisons})
		if err == nil && !again.differs {
			varies = true
			again, err = d.run(ctx, plan{script: v.script, allowed: d.budget() / 10})
		}
		if err != nil {
			return verdict{}, err
		}
		varies = varies || again.checksum != first.checksum
		if again.differs {
			repeats++
			lastRepeat = again
		}
		if again.differs && again.step == first.step && again.state != nil {
			differingState = again.state
		}
	}
	if first.expectedState != nil && repeats < confirmations {
		return blindSpot("Two runs", first.step, first.stateFields), nil
	}
	if differingState == nil {
		differingState = d.stateAtDifference(ctx, v.script, first)
	}
	result := v.judge(first, repeats)
	result.varies = result.varies || varies
	finding := &result.findings[0]
	finding.setFields(first.step, d.diff(plain.state, differingState))
	// A busy machine may have brought on the first difference sooner than the script can.
	if lastRepeat.differs && lastRepeat.step != first.step {
		d.addFields(ctx, finding, v.script, lastRepeat)
	}
	return result, nil
}

// judge gives the verdict on a difference that showed again so many times.
func (v variation) judge(first outcome, repeats int) verdict {
	needed := confirmations
	if v.cause == WallClock {
		needed-- // A pause is never twice the same length, so it may not always have an effect.
	}
	if repeats < needed {
		finding := newFinding(Nondeterministic, first.step,
			"%s differs from a straight run at step %d, but only in %d of %d tries, so the fault comes and goes.",
			v.subject, first.step, repeats+1, confirmations+1)
		return verdict{result: Failed, detail: "differs now and then", findings: []Finding{finding}, varies: true}
	}
	var snapshotStep *int
	where := fmt.Sprintf("at step %d", first.step)
	if v.cause == IncompleteSnapshot {
		snapshotStep = &first.restoredAt
		v.subject += fmt.Sprintf(" of step %d", first.restoredAt)
		if first.step == first.restoredAt {
			where = "straight after the restore"
		}
	}
	if first.expectedState != nil {
		where += ", in state that no checksum covers"
	}
	finding := newFinding(v.cause, first.step,
		"%s differs from a straight run %s. Fresh runs agree up to there.", v.subject, where)
	finding.SnapshotStep = snapshotStep
	return failed(finding)
}

// stateAtDifference runs a script past any earlier difference, for its state
// where it first differed. It returns nil if that run does not differ there.
func (d *doctor) stateAtDifference(ctx context.Context, script script, first outcome) []byte {
	if !d.source.Capabilities.State {
		return nil
	}
	again, err := d.run(ctx, plan{script: script, expected: unchecked, stopAfter: first.comparisons})
	want, _ := d.straight.At(first.step)
	if err != nil || again.step != first.step || again.checksum == want {
		return nil
	}
	return again.state
}

// addFields gives a finding that has no fields those in which a script differed from the straight run.
func (d *doctor) addFields(ctx context.Context, finding *Finding, script script, differed outcome) {
	for try := 0; try < confirmations && finding.FieldsStep == nil && d.source.Capabilities.State; try++ {
		plain, err := d.freshTo(ctx, differed.step, &d.straight)
		if err == nil && !plain.differs {
			finding.setFields(differed.step, d.diff(plain.state, d.stateAtDifference(ctx, script, differed)))
		}
	}
}

// diff returns no fields if either state is missing.
func (d *doctor) diff(a, b []byte) []diverge.Field {
	diff, _ := diverge.States(a, b, d.filter)
	return diff.Fields
}
