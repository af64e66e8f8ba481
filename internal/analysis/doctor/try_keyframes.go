package doctor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/replayd/replayd/internal/base/note"
)

const (
	// keyframeRuns is how many keyframes are run from. Each takes a fresh process.
	keyframeRuns = 24
	// badKeyframes is enough to see whether a fault is rare or the rule.
	badKeyframes = 3
)

// keyframeSteps counts the initial snapshot as a keyframe, unless runs must start from it.
func (d *doctor) keyframeSteps() (steps []int, hasInitial bool) {
	steps = d.recording.KeyframeSteps()
	hasInitial = d.initialSnapshotFailsBy != nil ||
		d.recording.HasInitialSnapshot() && !d.recording.StartsFromSnapshot()
	if hasInitial {
		steps = slices.Compact(slices.Concat([]int{d.first}, steps))
	}
	return steps, hasInitial
}

func needsKeyframes(d *doctor) string {
	all, _ := d.keyframeSteps()
	return cmp.Or(
		needsHarmlessSnapshots(d),
		unless(len(all) > 0, "the recording has no keyframes"),
		unless(len(upTo(all, d.againstFile.LastMatch)) > 0,
			"no recorded checksum shows that the keyframes are from the same run as this target's"),
	)
}

// tryKeyframes restores the recording's snapshots, as far as it is known to be
// the straight run. Past that, a keyframe may be a faithful one of another run.
func (d *doctor) tryKeyframes(ctx context.Context, allowed time.Duration) (_ verdict, err error) {
	all, hasInitial := d.keyframeSteps()
	steps := upTo(all, d.againstFile.LastMatch)
	batch := restoreBatch{
		forState: pick(steps, stateRestores), forRuns: pick(steps, keyframeRuns), end: d.againstFile.LastMatch,
		judge: d.judgeKeyframe, enough: badKeyframes,
	}
	batch.load = func(step int) ([]byte, error) {
		if hasInitial && step == d.first {
			return d.recording.InitialSnapshot()
		}
		return d.recording.Keyframe(step)
	}
	// Runs whose checksums differ later may already differ in a field that no checksum covers.
	if !d.againstFile.Diverged {
		batch.states, err = d.plainStates(ctx, batch.stateSteps(), allowed/4)
		if err != nil {
			return verdict{}, err
		}
	}
	return d.judgeBatch(ctx, batch, allowed*3/4)
}

// judgeKeyframe is judgeRestore for a snapshot in the recording. If that goes
// wrong, a new one of the same step shows whether the target or the file is at fault.
func (d *doctor) judgeKeyframe(ctx context.Context, r restoration) (verdict, error) {
	old, failure := d.judgeRestore(ctx, "the recording's keyframe", r)
	if failure == nil && !old.has(IncompleteSnapshot) {
		return old, nil
	}
	renewed, err := d.judgeNewSnapshot(ctx, r)
	switch {
	case renewed.has(IncompleteSnapshot) && failure == nil:
		return old, nil
	case err != nil || renewed.result != Passed:
		return renewed, err
	}
	var finding Finding
	if failure != nil {
		finding = newFinding(StaleKeyframes, r.step, "The target fails on %v.", failure)
		finding.SnapshotStep = &r.step
	} else {
		finding = old.findings[0]
		finding.Cause, finding.Meaning = StaleKeyframes, meanings[StaleKeyframes]
	}
	if r.step == d.first && d.startIsInDoubt() {
		hint := note.New("recordRestoresSnapshot", "A new recording of this file would start from the same snapshot.")
		finding.addNotes(hint.With(note.Remedy{Action: note.FromReset, Advice: " To prevent that, use {action}."}))
	}
	finding.Evidence += " A new snapshot of that step restores well."
	return failed(finding), nil
}
