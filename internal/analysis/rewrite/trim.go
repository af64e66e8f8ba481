package rewrite

// A recording that is trimmed starts from a keyframe, which may lack some of the
// state. So it is played beside the whole recording, and refused if they differ
// in a checksum or in a state.

import (
	"context"
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/base/statedigest"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
)

// A StartError refuses a conversion whose result would not play as the original does.
type StartError struct {
	// Start names what the result would start from, and Difference says what goes wrong.
	Start, Difference string
}

func (e *StartError) Error() string {
	return fmt.Sprintf("%s does not give the same run: %s. Nothing was written.", e.Start, e.Difference)
}

// newStart names what an edited recording starts from, if the original did not.
func newStart(original, edited *replay.Recording) (start string, changed bool) {
	if !edited.StartsFromSnapshot() {
		return "the target's reset", original.StartsFromSnapshot()
	}
	return fmt.Sprintf("the keyframe of step %d", edited.FirstStep()), edited.FirstStep() > original.FirstStep()
}

// checkNewStart plays a recording that has a newStart. It fails with a
// [*StartError], or if ctx ends.
func checkNewStart(
	ctx context.Context, original, edited *replay.Recording, source *targets.Source, remarks *Remarks,
) error {
	start, _ := newStart(original, edited)
	step, err := playAndCompare(ctx, edited, source, edited.LastStep())
	originalStep := runs.NoMismatch
	if err == nil && step != runs.NoMismatch {
		originalStep, err = playAndCompare(ctx, original, source, step)
	}
	difference := ""
	if err == nil && step != runs.NoMismatch && originalStep == runs.NoMismatch {
		difference = fmt.Sprintf("on %s it diverges at step %d, where the original does not", source.Label, step)
	} else if edited.StartsFromSnapshot() {
		difference = keyframeDifference(ctx, original, edited, source)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case difference != "":
		remarks.Check = Diverges
		return &StartError{start, difference}
	case err != nil:
		remarks.Check = Unchecked
		remarks.warn("the trimmed recording could not be checked: %v", err)
	case !verifiable(edited):
		remarks.Check = Unchecked
		remarks.note("startUnchecked", startUnchecked, start, "it has no later checksum")
	case step == runs.NoMismatch:
		remarks.Check = Replays
		remarks.note("replays", "the trimmed recording replays on %s", source.Label)
	case originalStep == step:
		remarks.Check = Diverges
		remarks.warn("the trimmed recording diverges on %s at step %d, as the original does", source.Label, step)
	default:
		remarks.Check = Diverges
		remarks.warn("the trimmed recording diverges on %s at step %d, and the original already at step %d",
			source.Label, step, originalStep)
	}
	return nil
}

// keyframeDifference says how a run of the trimmed recording differs from a run of
// the whole one, as far as both go, or returns "".
func keyframeDifference(ctx context.Context, original, trimmed *replay.Recording, source *targets.Source) string {
	steps := sampleSteps(trimmed.FirstStep(), trimmed.LastStep())
	whole := playSamples(ctx, original, source, steps)
	if whole.snapshot == nil {
		return ""
	}
	// The target has left the recording by then, so the keyframe is of another
	// run. What is left to find out is whether the target's snapshots lose anything.
	if firstDifference(original.Checksums(), whole.checksums.Through(steps[0])) != runs.NoMismatch {
		var err error
		trimmed, err = startingFrom(trimmed, func() ([]byte, error) { return whole.snapshot, nil })
		if err != nil {
			return ""
		}
	}
	restored := playSamples(ctx, trimmed, source, steps)
	if step, _ := whole.difference(restored, nil); step == runs.NoMismatch {
		return ""
	}
	// What also differs between two runs of the whole recording is not the keyframe's doing.
	again := playSamples(ctx, original, source, steps)
	if firstDifference(whole.checksums, again.checksums) != runs.NoMismatch {
		return ""
	}
	step, fields := whole.difference(restored, whole.allDiffering(again))
	switch {
	case step == runs.NoMismatch:
		return ""
	case len(fields) == 0:
		return fmt.Sprintf("on %s its checksum of step %d differs from a run from the start", source.Label, step)
	default:
		return fmt.Sprintf("on %s it leaves %s different from a run from the start, first at step %d",
			source.Label, statedigest.Describe(fields), step)
	}
}

// sampleSteps returns every step of up to two minutes of play, and of more an even spread.
func sampleSteps(first, last int) (steps []int) {
	const most = 3600
	for step := first; step < last; step += max(1, (last-first)/most) {
		steps = append(steps, step)
	}
	return append(steps, last)
}

// samples are what a run showed, as far as it got.
type samples struct {
	checksums replay.Timeline
	steps     []int
	// digests has one for each of the first steps, unless the target has no state.
	digests []*statedigest.Digest
	// snapshot is of the first of the steps.
	snapshot []byte
}

// playSamples ignores failures, which the check of the checksums reports.
func playSamples(ctx context.Context, recording *replay.Recording, source *targets.Source, steps []int) samples {
	run := runs.New(recording, source, runs.Options{FromStart: true})
	defer run.Close()
	cursor := run.Cursor()
	defer cursor.Release()
	s := samples{steps: steps}
	s.checksums, _ = run.Await(ctx, steps[len(steps)-1])
	for i, step := range steps {
		view, err := cursor.Look(ctx, runs.Query{Step: step, State: true, Snapshot: i == 0})
		if err != nil {
			break
		}
		if i == 0 {
			s.snapshot = view.Snapshot
		}
		digest, err := statedigest.Of(view.State)
		if err != nil {
			break
		}
		s.digests = append(s.digests, digest)
	}
	return s
}

// difference returns the first step at which two runs differ, and the fields if states show it.
func (s samples) difference(other samples, ignored []string) (step int, fields []string) {
	step = firstDifference(s.checksums, other.checksums)
	for i := range min(len(s.digests), len(other.digests)) {
		if step != runs.NoMismatch && s.steps[i] > step {
			break
		}
		fields = slices.DeleteFunc(s.digests[i].Against(other.digests[i]), func(name string) bool {
			return slices.Contains(ignored, name)
		})
		if len(fields) > 0 {
			return s.steps[i], fields
		}
	}
	return step, nil
}

func (s samples) allDiffering(other samples) (fields []string) {
	for i := range min(len(s.digests), len(other.digests)) {
		fields = append(fields, s.digests[i].Against(other.digests[i])...)
	}
	return fields
}
