package doctor

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	noSnapshots = "the target has no snapshots"
	// Each restore takes a fresh process, and runs far, since a restored state
	// often looks right at first.
	keyframeTries, snapshotTries = 24, 10
	farSteps                     = 3600
	// badKeyframes is enough to see whether a fault is rare or the rule.
	badKeyframes = 3
	// Rollbacks go back up to rollbackDepth steps, on every step of a few stretches.
	rollbackStretches, rollbackSteps, rollbackDepth = 3, 60, 7
)

// whyNoRestores returns why restoring would show nothing of its own, or "".
func (d *doctor) whyNoRestores() string {
	switch {
	case !d.source.Capabilities.Snapshots:
		return noSnapshots
	case d.verdicts[callsSnapshot].result == Failed:
		return "taking a snapshot already changes the run"
	case d.verdicts[callsChecksum].result == Failed:
		return "asking for a checksum already changes the run"
	}
	return ""
}

// tryKeyframes keeps to where the recording is known to be the straight run.
// Past that, a keyframe may be a faithful one of another run.
func (d *doctor) tryKeyframes(ctx context.Context, allowed time.Duration) (verdict, error) {
	end := d.againstFile.LastMatch
	held := slices.DeleteFunc(slices.Clone(d.recording.KeyframeSteps()), func(step int) bool { return step > end })
	switch why := d.whyNoRestores(); {
	case why != "":
		return skipped("%s", why), nil
	case len(d.recording.KeyframeSteps()) == 0:
		return skipped("the recording has no keyframes"), nil
	case len(held) == 0:
		return skipped("no checksum shows that a keyframe is of the run that this target gives"), nil
	}
	var steps []int
	for _, i := range spread(0, len(held)-1, keyframeTries) {
		steps = append(steps, held[i])
	}
	return d.tryRestores(ctx, "the recording's keyframe", steps, d.recording.Keyframe, end, badKeyframes, allowed)
}

func (d *doctor) trySnapshots(ctx context.Context, allowed time.Duration) (verdict, error) {
	if why := d.whyNoRestores(); why != "" {
		return skipped("%s", why), nil
	}
	// Off the round numbers, at which timers are often at rest, and the same on every run.
	jitter, steps := rand.New(rand.NewPCG(1, 2)), spread(d.first, d.horizon, snapshotTries+1)
	for i := range steps[1:] {
		steps[i] += jitter.IntN(steps[i+1] - steps[i])
	}
	steps = steps[:len(steps)-1]
	taken := map[int][]byte{}
	saver, err := d.run(ctx, plan{allowed: max(allowed/3, 1), script: func(p *probe) error {
		return p.visit(steps, d.first, func(step int) (err error) {
			taken[step], err = p.trial.Snapshot(p.ctx)
			return err
		})
	}})
	if err != nil {
		return verdict{}, err
	}
	if saver.left {
		return skipped("the run that took the snapshots left the straight run at step %d", saver.step), nil
	}
	load := func(step int) ([]byte, error) { return taken[step], nil }
	v, err := d.tryRestores(ctx, "a snapshot", steps[:len(taken)], load, d.horizon, 1, allowed*2/3)
	return v.cutShortIf(saver.late && v.result == Passed && !v.cutShort, saver.reached), err
}

// tryRestores restores each snapshot into a fresh process, until it has found enough.
func (d *doctor) tryRestores(ctx context.Context, what string, steps []int, load func(int) ([]byte, error), end, enough int, allowed time.Duration) (verdict, error) {
	var result verdict
	tried, late, reached, deadline := 0, false, d.first, time.Now().Add(allowed)
	for ; tried < len(steps) && len(result.findings) < enough && (tried == 0 || time.Now().Before(deadline)); tried++ {
		step := steps[tried]
		snapshot, err := load(step)
		if err != nil {
			return verdict{}, err
		}
		s := suspect{IncompleteSnapshot, restoreAndRun(step, snapshot, min(step+farSteps, end)), "A fresh process restored from " + what}
		first, err := d.run(ctx, plan{script: s.script, allowed: max(allowed/4, 1)})
		if err != nil {
			return verdict{}, fmt.Errorf("restoring %s of step %d: %w", what, step, err)
		}
		if late, reached = late || first.late, max(reached, first.reached); !first.left {
			continue
		}
		// Confirming is outside the budget, or one bad keyframe would hide the next.
		left := time.Until(deadline)
		confirmed, err := d.confirm(ctx, s, first)
		deadline = time.Now().Add(left)
		if err != nil || confirmed.findings[0].Cause != IncompleteSnapshot {
			return confirmed, err
		}
		result.findings, result.unsteady = append(result.findings, confirmed.findings...), confirmed.unsteady
	}
	if tried < len(steps) {
		late, reached = true, min(reached, steps[tried])
	}
	switch {
	case tried == 0:
		return outOfTime(d.first), nil
	case len(result.findings) == 0:
		return passed("%d restored into fresh processes, the last at step %d", tried, steps[tried-1]).cutShortIf(late, reached), nil
	}
	result.result, result.detail = Failed, fmt.Sprintf("%d of %d restored went wrong", len(result.findings), tried)
	return result, nil
}

func restoreAndRun(step int, snapshot []byte, end int) script {
	return func(p *probe) error {
		if err := p.restore(step, snapshot); err != nil {
			return err
		}
		return p.runTo(end)
	}
}

// tryRollbacks restores into the running process, as netcode does, which shows
// what a restore fails to take back.
func (d *doctor) tryRollbacks(ctx context.Context, allowed time.Duration) (verdict, error) {
	if why := d.whyNoRestores(); why != "" {
		return skipped("%s", why), nil
	}
	starts := spread(d.first, max(d.horizon-rollbackSteps, d.first), rollbackStretches)
	if d.againstFile.Diverged {
		starts = append(starts, max(d.againstFile.To-rollbackSteps/2, d.first))
	}
	var steps []int
	for _, start := range starts {
		steps = append(steps, spread(start, min(start+rollbackSteps, d.horizon), rollbackSteps+1)...)
	}
	slices.Sort(steps)
	steps = slices.Compact(steps)
	rollingBack := func(p *probe) error {
		ring := map[int][]byte{}
		return p.visit(steps, d.horizon, func(step int) (err error) {
			if back := step - 1 - (step*3)%rollbackDepth; ring[back] != nil {
				if err := restoreAndRun(back, ring[back], step)(p); err != nil {
					return err
				}
			}
			delete(ring, step-rollbackDepth)
			ring[step], err = p.trial.Snapshot(p.ctx)
			return err
		})
	}
	return d.try(ctx, suspect{IncompleteSnapshot, rollingBack, "A run that rolled back to its own snapshot"}, allowed, "short rollbacks on every step of some stretches")
}
