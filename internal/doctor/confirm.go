package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/replayd/replayd/replay/diverge"
)

const (
	// confirmations is how often a difference must show again, with as many
	// plain runs agreeing, before the experiment gets the blame and not chance.
	confirmations   = 3
	becauseUnstable = "fresh runs already differ, so this would only repeat that"
)

// A suspect is a script that should give the straight run, and what it means if it does not.
type suspect struct {
	cause  Cause
	script script
	// what is the subject of a sentence, such as "A second run".
	what string
}

// try runs a suspect. If it passes, tried says what was done.
func (d *doctor) try(ctx context.Context, s suspect, allowed time.Duration, tried string) (verdict, error) {
	first, err := d.run(ctx, plan{script: s.script, allowed: allowed})
	switch {
	case err != nil:
		return verdict{}, err
	case first.left:
		return d.confirm(ctx, s, first)
	case first.reached <= d.first:
		return skipped("the budget ran out"), nil
	}
	return passed("%s, to step %d", tried, first.reached), nil
}

// confirm turns a difference into a finding.
func (d *doctor) confirm(ctx context.Context, s suspect, first outcome) (verdict, error) {
	var control, shown outcome
	repeats, steady := 0, true
	for range confirmations {
		var err error
		if control, err = d.freshTo(ctx, first.step, d.straight); err != nil {
			return verdict{}, err
		}
		if control.left {
			return failed(d.unstableFinding(ctx, control.step, "Two fresh runs")), nil
		}
		again, err := d.run(ctx, plan{script: s.script, stopAfter: first.seen})
		if err == nil && !again.left {
			steady = false
			again, err = d.run(ctx, plan{script: s.script, allowed: time.Duration(d.Budget * float64(time.Second) / 10)})
		}
		if err != nil {
			return verdict{}, err
		}
		if steady = steady && again.checksum == first.checksum; again.left {
			repeats++
		}
		if again.left && again.step == first.step && again.state != nil {
			shown = again
		}
	}
	// A pause is never twice the same length, so it may not always bite.
	if repeats < confirmations && (s.cause != WallClock || repeats < confirmations-1) {
		finding := newFinding(Nondeterministic, first.step, fmt.Sprintf(
			"%s left the straight run at step %d, but only in %d of %d tries, so the fault comes and goes.", s.what, first.step, repeats+1, confirmations+1))
		finding.setFields(first.step, d.diff(control.state, shown.state))
		return verdict{result: Failed, detail: "differs now and then", findings: []Finding{finding}, unsteady: true}, nil
	}
	finding := newFinding(s.cause, first.step, fmt.Sprintf("%s left the straight run at step %d. Fresh runs agree up to there.", s.what, first.step))
	finding.setFields(first.step, d.diff(control.state, shown.state))
	if s.cause == IncompleteSnapshot {
		finding.SnapshotStep = &first.restoredAt
		finding.Evidence = fmt.Sprintf("%s of step %d left the straight run at step %d. Fresh runs agree up to there.", s.what, first.restoredAt, first.step)
	}
	result := failed(finding)
	result.unsteady = !steady
	return result, nil
}

// diff returns no fields if either state is missing.
func (d *doctor) diff(a, b []byte) []diverge.Field {
	diff, _ := diverge.States(a, b, d.filter)
	return diff.Fields
}

// foldRepeats leaves each fault one finding, where several experiments met it.
func (d *doctor) foldRepeats() {
	fold := func(v *verdict, why string) { v.detail, v.findings = v.detail+", "+why, nil }
	each := func(visit func(name string, v *verdict, cause Cause)) {
		for _, name := range Names() {
			if v := d.verdicts[name]; len(v.findings) > 0 {
				visit(name, v, v.findings[0].Cause)
			}
		}
	}
	// Slow calls are pauses too. A fault of the call itself would bite alike each time.
	if d.found(WallClock) != nil {
		each(func(name string, v *verdict, _ Cause) {
			if v.unsteady && name != pace {
				fold(v, "which the wall clock explains")
			}
		})
	}
	unstable, reported := d.found(Nondeterministic) != nil, map[Cause]string{}
	each(func(name string, v *verdict, cause Cause) {
		switch first, repeated := reported[cause]; {
		case unstable && cause != Nondeterministic:
			fold(v, "as fresh runs do")
		case repeated:
			fold(v, "for the cause found by "+first)
		default:
			reported[cause] = name
		}
	})
}
