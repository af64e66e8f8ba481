package rewrite

import (
	"context"
	"fmt"

	"github.com/replayd/replayd/internal/runs"
	"github.com/replayd/replayd/internal/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

// A Check says whether a new recording replays to its own checksums.
type Check string

// The results of checking.
const (
	Replays   Check = "replays"
	Diverges  Check = "diverges"
	Unchecked Check = "unchecked"
)

// Remarks are what the user should know of a new recording.
type Remarks struct {
	// Check is absent where the edits cannot change how the recording replays.
	Check    Check    `json:"check,omitempty"`
	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings"`
}

func (r *Remarks) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Remarks) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// agrees is what firstMismatch returns for a run with no mismatch.
const agrees = -1

// firstMismatch runs a recording on a fresh target, as far as a step, and
// returns the first step whose checksum is not the recorded one.
func firstMismatch(ctx context.Context, recording *replay.Recording, source *targets.Source, through int) (int, error) {
	run := runs.New(recording, source, runs.Options{})
	defer run.Close()
	recorded := recording.Checksums().Through(through)
	if recorded.Len() == 0 {
		return agrees, nil
	}
	last, _ := recorded.Entry(recorded.Len() - 1)
	// A target that fails may have left the recording first.
	simulated, err := run.Await(ctx, last)
	if step := firstDifference(recorded, simulated); step != agrees && ctx.Err() == nil {
		return step, nil
	}
	return agrees, err
}

func firstDifference(a, b replay.Timeline) int {
	if found := diverge.Timelines(a, b); found.Diverged {
		return found.To
	}
	return agrees
}

// verifiable reports whether a recording has a checksum past its first step.
func verifiable(recording *replay.Recording) bool {
	checksums := recording.Checksums()
	return checksums.Search(recording.FirstStep()+1) < checksums.Len()
}

// newStart names what an edited recording starts from, if the original did not.
func newStart(original, edited *replay.Recording) (start string, changed bool) {
	if !edited.HasInitialSnapshot() {
		return "the target's reset", original.HasInitialSnapshot()
	}
	return fmt.Sprintf("the keyframe of step %d", edited.FirstStep()), edited.FirstStep() > original.FirstStep()
}

// checkTrim tries a recording that has a newStart, since a keyframe can lack
// some of the state. It fails only if ctx ends.
func checkTrim(ctx context.Context, original, trimmed *replay.Recording, source *targets.Source, remarks *Remarks) error {
	step, err := firstMismatch(ctx, trimmed, source, trimmed.LastStep())
	switch {
	case err != nil:
		remarks.Check = Unchecked
		remarks.warn("the trimmed recording could not be checked: %v", err)
		return context.Cause(ctx)
	case step == agrees:
		remarks.Check = Replays
		remarks.note("the trimmed recording replays on %s", source.Label)
		return nil
	}
	remarks.Check = Diverges
	problem := fmt.Sprintf("the trimmed recording does not replay on %s: it diverges at step %d", source.Label, step)
	switch originalStep, err := firstMismatch(ctx, original, source, step); {
	case err != nil:
		remarks.warn("%s; the original could not be checked: %v", problem, err)
	case originalStep == agrees:
		start, _ := newStart(original, trimmed)
		remarks.warn("%s, where the original does not, so %s probably lacks some of the state", problem, start)
	case originalStep == step:
		remarks.warn("%s, as the original does", problem)
	default:
		remarks.warn("%s, and the original already at step %d", problem, originalStep)
	}
	return context.Cause(ctx)
}
