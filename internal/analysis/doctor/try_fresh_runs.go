package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

// tryFreshRuns compares straight runs in fresh processes. It also sets the straight
// run that the other experiments are compared with.
func (d *doctor) tryFreshRuns(ctx context.Context, share time.Duration) (verdict, error) {
	timelines := make([]replay.Timeline, d.Repeat)
	group, groupCtx := errgroup.WithContext(ctx)
	// One more than there are cores, since a start may only wait. They then share the cores for longer.
	atOnce := d.source.Parallel(min(d.workers()+1, d.Repeat))
	allowed := d.allowance(share, d.Repeat) * time.Duration(max(atOnce, d.workers())) / time.Duration(d.workers())
	group.SetLimit(atOnce)
	for i := range timelines {
		group.Go(panics.Guard(func() (err error) {
			if i < max(atOnce, 2) || d.schedule.hasTimeFor(1) {
				timelines[i], err = d.freshTimeline(groupCtx, d.recording.LastStep(), allowed)
			}
			return err
		}))
	}
	if err := group.Wait(); err != nil {
		return verdict{}, err
	}
	timelines = slices.DeleteFunc(timelines, func(timeline replay.Timeline) bool { return timeline.Len() == 0 })
	slices.SortStableFunc(timelines, func(a, b replay.Timeline) int { return b.Len() - a.Len() })
	// No experiment may go where no two fresh runs were seen to agree.
	d.horizon = d.first + timelines[1].Len() - 1
	d.straight = timelines[0].Through(d.horizon)
	d.againstFile = diverge.Timelines(d.recording.Checksums(), d.straight)

	var differAt []int
	for _, timeline := range timelines[1:] {
		if found := diverge.Timelines(d.straight, timeline); found.Diverged {
			differAt = append(differAt, found.To)
		}
	}
	if len(differAt) == 0 {
		result := passed("%d fresh processes, to step %d", len(timelines), d.first+timelines[len(timelines)-1].Len()-1)
		if len(timelines) < d.Repeat {
			result.detail += fmt.Sprintf("; there was no time to start all %d", d.Repeat)
		}
		return result, nil
	}
	subject := fmt.Sprintf("Of %d fresh runs, %d did not match the first. They", len(timelines), len(differAt))
	return failed(d.unstableFinding(ctx, slices.Min(differAt), subject)), nil
}

// freshTimeline runs at least one step, however little time it is allowed. 0 is no limit.
func (d *doctor) freshTimeline(ctx context.Context, last int, allowed time.Duration) (replay.Timeline, error) {
	var timeline replay.TimelineBuilder
	_, err := d.run(ctx, plan{expected: unchecked, keep: &timeline, script: func(p *probe) {
		p.start()
		p.runTo(min(d.first+1, last))
		p.allow(allowed)
		p.runTo(last)
	}})
	return timeline.Timeline(), err
}

// freshRunsDiffer is the verdict of any experiment that sees two straight runs differ at a step.
func (d *doctor) freshRunsDiffer(ctx context.Context, step int) verdict {
	return failed(d.unstableFinding(ctx, step, "Two fresh runs"))
}

// unstableFinding looks for two fresh runs that differ at a step, to see whether their states do.
func (d *doctor) unstableFinding(ctx context.Context, step int, subject string) Finding {
	finding := newFinding(Nondeterministic, step, "%s first differ at step %d.", subject, step)
	if !d.source.Capabilities.State {
		return finding
	}
	first, err := d.freshTo(ctx, step, unchecked)
	other := first
	for try := 0; err == nil && other.checksum == first.checksum && try <= d.Repeat; try++ {
		other, err = d.freshTo(ctx, step, unchecked)
	}
	switch {
	case err != nil || other.checksum == first.checksum:
	case equalStates(first.state, other.state):
		d.compareLaterStates(ctx, &finding)
	default:
		finding.setFields(step, d.diff(first.state, other.state))
	}
	return finding
}

// compareLaterStates is for checksums that differ while the states do not. The
// checksum may cover something that the state shows only later, such as a
// generator, so it is blamed only if two such runs keep equal states to the end.
func (d *doctor) compareLaterStates(ctx context.Context, finding *Finding) {
	steps := spread(finding.Step, max(d.horizon, finding.Step), stateSamples)
	for range d.Repeat {
		a, b, err := d.sampleTwice(ctx, steps, 0)
		if err != nil {
			return
		}
		if a[0].checksum == b[0].checksum {
			continue
		}
		for i := range a {
			if !equalStates(a[i].state, b[i].state) {
				finding.setFields(a[i].step, d.diff(a[i].state, b[i].state))
				return
			}
		}
		*finding = newFinding(UnstableChecksum, finding.Step,
			"Fresh runs give different checksums at step %d, but their states are equal, there and as far as step %d.",
			finding.Step, steps[len(a)-1])
		return
	}
}

// equalStates is exact, since the checksum covers ignored fields too. Empty states show nothing.
func equalStates(a, b []byte) bool {
	diff, err := diverge.States(a, b, diverge.Filter{})
	return err == nil && len(diff.Fields) == 0 && !slices.Contains([]string{"null", "{}", "[]"}, string(a))
}
