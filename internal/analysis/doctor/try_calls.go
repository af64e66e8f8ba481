package doctor

// These four experiments make a call between steps that should only look.

import (
	"context"
	"fmt"
	"time"

	"github.com/replayd/replayd/internal/engine/runs"
)

// observations is how many calls are spread over a run. A short run gets one at every step.
const observations = 600

func (d *doctor) tryStateCalls(ctx context.Context, allowed time.Duration) (verdict, error) {
	return d.try(ctx, calling(d, "state", (*runs.Walker).State), allowed)
}

func (d *doctor) tryDrawCalls(ctx context.Context, allowed time.Duration) (verdict, error) {
	return d.try(ctx, calling(d, "draw", (*runs.Walker).Draw), allowed)
}

func (d *doctor) trySnapshotCalls(ctx context.Context, allowed time.Duration) (verdict, error) {
	return d.try(ctx, calling(d, "snapshot", (*runs.Walker).Snapshot), allowed)
}

// tryChecksumCalls asks more often than the straight run, and then less often,
// which shows a call that changes something only the first time, as a sort does.
func (d *doctor) tryChecksumCalls(ctx context.Context, allowed time.Duration) (verdict, error) {
	more, err := d.try(ctx, calling(d, "checksum", (*runs.Walker).Checksum), allowed/2)
	if err != nil || more.result != Passed {
		return more, err
	}
	rarely := variation{
		cause:   ObserverEffect,
		subject: `A run that is asked for "checksum" only now and then`,
		tried:   "asking for checksums twice a step, and only rarely",
	}
	// The gaps grow, so that the step is near where the runs differ, and long gaps are tried too.
	rarely.script = func(p *probe) {
		p.start()
		for gap := 2; p.err == nil && p.step < d.horizon; gap += gap / 2 {
			p.err = p.walker.SkipTo(p.ctx, min(p.step+gap, d.horizon))
		}
	}
	fewer, err := d.try(ctx, rarely, allowed/2)
	if fewer.result == Passed && more.cutShort && (!fewer.cutShort || more.reached < fewer.reached) {
		return more, err
	}
	return fewer, err
}

// calling returns a run that also calls a method of the target, and drops the answers.
func calling[T any](d *doctor, method string, call func(*runs.Walker, context.Context) (T, error)) variation {
	steps := spread(d.first, d.horizon-1, observations)
	return variation{
		cause:   ObserverEffect,
		subject: fmt.Sprintf("A run that is also asked for %q between steps", method),
		tried:   fmt.Sprintf("up to %d calls between steps", len(steps)),
		script:  visiting(steps, d.horizon, func(p *probe) { ask(p, call) }),
	}
}
