package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

// A script drives one fresh copy of the target. Run again, it makes the same calls.
type script func(*probe) error

// A probe is a script's copy. It holds every checksum against a timeline, and
// ends the script with errStop at the first that differs.
type probe struct {
	ctx      context.Context
	trial    *runs.Trial
	expected replay.Timeline
	deadline time.Time // zero for none
	// stopAfter ends the script at that many checksums, if it is not 0.
	stopAfter int
	outcome
}

var errStop = errors.New("the script has shown what it can")

// An outcome is how a script went.
type outcome struct {
	// seen counts the checksums, and reached is the furthest step that had one.
	seen, reached int
	late          bool
	// left is set if the checksum of step was not the expected one.
	left     bool
	step     int
	checksum sim.Checksum
	// restoredAt is the step of the last snapshot restored.
	restoredAt int
	// state is the one at which stopAfter ended the script.
	state json.RawMessage
}

func (p *probe) at() int {
	step, _ := p.trial.At()
	return step
}

func (p *probe) note(step int, checksum sim.Checksum) error {
	p.seen, p.reached, p.step, p.checksum = p.seen+1, max(p.reached, step), step, checksum
	want, known := p.expected.At(step)
	if p.left = known && want != checksum; p.left || p.seen == p.stopAfter {
		return errStop
	}
	return nil
}

func (p *probe) start() error {
	if err := p.trial.Start(p.ctx); err != nil {
		return err
	}
	return p.note(p.trial.At())
}

func (p *probe) restore(step int, snapshot []byte) error {
	p.restoredAt = step
	if err := p.trial.Restore(p.ctx, step, snapshot); err != nil {
		return err
	}
	return p.note(p.trial.At())
}

func (p *probe) checkTime() error {
	if p.late = !p.deadline.IsZero() && time.Now().After(p.deadline); p.late {
		return errStop
	}
	return nil
}

func (p *probe) runTo(step int) error {
	for p.at() < step {
		if err := p.checkTime(); err != nil {
			return err
		}
		from, limit := p.at(), step
		if p.stopAfter > 0 {
			limit = min(limit, from+p.stopAfter-p.seen)
		}
		checksums, err := p.trial.RunToward(p.ctx, limit)
		if err != nil {
			return err
		}
		for i, checksum := range checksums {
			if err := p.note(from+1+i, checksum); err != nil {
				return err
			}
		}
	}
	return nil
}

// visit starts, and calls do at each of some rising steps on the way to the end.
func (p *probe) visit(steps []int, end int, do func(step int) error) error {
	if err := p.start(); err != nil {
		return err
	}
	for _, step := range steps {
		if err := p.runTo(step); err != nil {
			return err
		}
		if err := do(step); err != nil {
			return err
		}
	}
	return p.runTo(end)
}

func straightTo(step int) script {
	return func(p *probe) error { return p.visit(nil, step, nil) }
}

// A plan is a script, and what it is held against.
type plan struct {
	script script
	// recording and expected default to the patient's, and to the straight run.
	recording *replay.Recording
	expected  *replay.Timeline
	allowed   time.Duration // 0 for no limit
	stopAfter int
}

func (d *doctor) run(ctx context.Context, plan plan) (outcome, error) {
	if plan.recording == nil {
		plan.recording = d.recording
	}
	if plan.expected == nil {
		plan.expected = &d.straight
	}
	trial, err := runs.NewTrial(ctx, d.source, plan.recording)
	if err != nil {
		return outcome{}, err
	}
	defer trial.Close()
	p := &probe{ctx: ctx, trial: trial, expected: *plan.expected, stopAfter: plan.stopAfter}
	if plan.allowed > 0 {
		p.deadline = time.Now().Add(plan.allowed)
	}
	if err = plan.script(p); errors.Is(err, errStop) {
		err = nil
	}
	if err == nil && plan.stopAfter > 0 && p.seen == plan.stopAfter && d.source.Capabilities.State {
		// A state that cannot be had costs the fields, not the finding.
		p.state, _ = trial.State(ctx)
	}
	return p.outcome, err
}

// freshTo runs a fresh copy to a step, and brings back its state there.
func (d *doctor) freshTo(ctx context.Context, step int, expected replay.Timeline) (outcome, error) {
	return d.run(ctx, plan{script: straightTo(step), expected: &expected, stopAfter: step - d.first + 1})
}

// spread returns up to count steps from one to another, evenly apart and with both ends.
func spread(from, to, count int) []int {
	count = min(count, to-from+1)
	var steps []int
	for i := range count {
		steps = append(steps, from+i*(to-from)/max(count-1, 1))
	}
	return steps
}
