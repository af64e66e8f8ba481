package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replayd/replayd/internal/panics"
	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

// tryFreshRuns also makes the straight run that the other experiments are held against.
func (d *doctor) tryFreshRuns(ctx context.Context, share time.Duration) (verdict, error) {
	timelines := make([]replay.Timeline, d.Repeat)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(d.workers())
	for i := range timelines {
		group.Go(func() (err error) {
			defer panics.Catch(&err)
			timelines[i], err = d.freshTimeline(groupCtx, d.allowance(share, d.Repeat))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return verdict{}, d.placeFailure(ctx, err)
	}
	slices.SortStableFunc(timelines, func(a, b replay.Timeline) int { return b.Len() - a.Len() })
	// No experiment may go where no two fresh runs were seen to agree.
	d.horizon = d.first + timelines[1].Len() - 1
	d.straight = timelines[0].Through(d.horizon)
	d.againstFile = diverge.Timelines(d.recording.Checksums(), d.straight)

	earliest, differing := d.horizon, 0
	for _, timeline := range timelines[1:] {
		if found := diverge.Timelines(d.straight, timeline); found.Diverged {
			earliest, differing = min(earliest, found.To), differing+1
		}
	}
	if differing == 0 {
		return passed("%d fresh processes, to step %d", d.Repeat, d.first+timelines[d.Repeat-1].Len()-1), nil
	}
	return failed(d.unstableFinding(ctx, earliest, fmt.Sprintf("Of %d fresh runs, %d left the first. They", d.Repeat, differing))), nil
}

// A stepError is a target's failure in a batch that ends by a known step.
type stepError struct {
	error
	by int
}

func (e stepError) Unwrap() error { return e.error }

// freshTimeline runs at least one step, however little time it is allowed.
func (d *doctor) freshTimeline(ctx context.Context, allowed time.Duration) (replay.Timeline, error) {
	var timeline replay.TimelineBuilder
	trial, err := runs.NewTrial(ctx, d.source, d.recording)
	if err != nil {
		return replay.Timeline{}, err
	}
	defer trial.Close()
	if err = trial.Start(ctx); err == nil {
		err = timeline.Add(trial.At())
	}
	deadline, last := time.Now().Add(allowed), d.recording.LastStep()
	for step := d.first; err == nil && step < last && (step == d.first || time.Now().Before(deadline)); {
		checksums, runErr := trial.RunToward(ctx, last)
		if runErr != nil {
			return replay.Timeline{}, stepError{runErr, min(step+runs.MaxBatch, last)}
		}
		for _, checksum := range checksums {
			step++
			err = errors.Join(err, timeline.Add(step, checksum))
		}
	}
	return timeline.Timeline(), err
}

// placeFailure has the player's straight run trace a failure to its step.
func (d *doctor) placeFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[stepError](err); ok {
		if _, traced := d.patient.Run.Await(ctx, failure.by); traced != nil {
			return traced
		}
	}
	return fmt.Errorf("%s failed on a fresh run: %w", d.source.Label, err)
}

// unstableFinding looks for two fresh runs that differ at the step, for their fields.
func (d *doctor) unstableFinding(ctx context.Context, step int, subject string) Finding {
	finding := newFinding(Nondeterministic, step, fmt.Sprintf("%s first differ at step %d.", subject, step))
	var first outcome
	for try := 0; try < 2+d.Repeat && d.source.Capabilities.State; try++ {
		next, err := d.freshTo(ctx, step, replay.Timeline{})
		switch {
		case err != nil:
			return finding
		case try == 0:
			first = next
		case next.checksum != first.checksum:
			finding.setFields(step, d.diff(first.state, next.state))
			return finding
		}
	}
	return finding
}

// trySecondRun sets no deadline. What a run leaves behind depends on where it
// ends, so a shorter first run would be another experiment.
func (d *doctor) trySecondRun(ctx context.Context, _ time.Duration) (verdict, error) {
	twice := func(p *probe) error {
		if err := straightTo(d.horizon)(p); err != nil {
			return err
		}
		return straightTo(d.horizon)(p)
	}
	first, err := d.run(ctx, plan{script: twice})
	switch beforeReset := first.seen <= d.straight.Len(); {
	case err != nil:
		return verdict{}, err
	case !first.left:
		return passed("reset and run again in one process, to step %d", first.reached), nil
	case beforeReset:
		return failed(d.unstableFinding(ctx, first.step, "Two fresh runs")), nil
	}
	return d.confirm(ctx, suspect{LeftoverState, twice, "A second run in one process, after a reset,"}, first)
}
