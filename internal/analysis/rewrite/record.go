package rewrite

import (
	"context"
	"errors"
	"fmt"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
)

// Idle stands in for an original where there is none: [DefaultSteps] with no inputs.
func Idle(targetName string) Original {
	return Original{File: &format.File{Recording: blank(targetName)}}
}

// Record runs an original's inputs on the target that start gives, and writes what that does now.
func Record(
	ctx context.Context, from Original, plan Plan, out Destination,
	start func(*replay.Recording) (*targets.Source, error),
) (Written, error) {
	if out.Format == LinkFormat {
		remedy := note.Remedy{Action: note.Convert, Advice: " with {action}"}
		err := refuse("a link cannot be recorded directly; record to a file, and make the link from that")
		return Written{}, note.Wrap("recordsNoLink", err, remedy)
	}
	script, err := newScript(ctx, from.Recording, plan)
	if err != nil {
		return Written{}, Refusal{err}
	}
	source, err := start(script)
	if err != nil {
		return Written{}, err
	}
	defer source.Close()
	spool, err := newSpool(out.Path)
	if err != nil {
		return Written{}, err
	}
	defer spool.Discard()
	written := newWritten(from)
	recorded, err := recordScript(ctx, script, source, plan, spool, &written.Remarks)
	if err != nil {
		return Written{}, err
	}
	if len(plan.Configuration) > 0 && script.HasInitialSnapshot() {
		undone := note.New("configurationUndone", "the run starts from the snapshot in %s", from.Name)
		advice := ", which undoes whatever {configuration} changes in the first state; {action} leaves it out"
		written.addWarning(undone.With(note.Remedy{Action: note.FromReset, Advice: advice}))
	}
	noteChange(from.Name, from.Recording, recorded, &written.Remarks)
	if err := written.describe(recorded, out); err != nil {
		return Written{}, fmt.Errorf("%s: %w", out.Path, err)
	}
	if err := checkReplays(ctx, recorded, source, out.Format, &written.Remarks); err != nil {
		return Written{}, err
	}
	return written, out.Write(recorded)
}

// recordScript returns a recording with every checksum and part, and as many of the plan's samples as could be had.
func recordScript(
	ctx context.Context, script *replay.Recording, source *targets.Source, plan Plan, spool *spool, remarks *Remarks,
) (*replay.Recording, error) {
	can := source.Capabilities
	if plan.KeyframeEvery > 0 && !can.Snapshots {
		remarks.note("noSnapshots", "%s takes no snapshots, so the recording has no keyframes", source.Label)
	}
	if plan.StateEvery > 0 && !can.State {
		remarks.warn("%s does not report its state, so the recording has no states", source.Label)
	}
	r := recorder{script: script, run: runs.New(script, source, runs.Options{Parts: can.Parts}), spool: spool}
	defer r.run.Close()
	samples := plan.samples(script, can)
	if err := r.takeSamples(ctx, samples, 0); err != nil {
		r.giveUpSamples(ctx, samples[len(r.taken)], err, remarks)
	}
	header := script.Header()
	header.Target = source.Info
	return r.finish(ctx, header, func(int) (checksum, parts bool) { return true, can.Parts })
}

// giveUpSamples says why a sample could not be taken. If a fresh copy can take it, the
// earlier samples disturbed the run. The rest are left out: the checksums are worth
// having without them, and a fresh copy for each would take too long.
func (r *recorder) giveUpSamples(ctx context.Context, missing sample, err error, remarks *Remarks) {
	if _, failure := r.run.Await(ctx, missing.step); failure != nil {
		return // There will be no recording.
	}
	_, differed := errors.AsType[*runs.Mismatch](err)
	if _, failed := errors.AsType[*runs.StepError](err); differed || failed {
		err = r.takeSamples(ctx, []sample{missing}, 0)
	}
	if mismatch, ok := errors.AsType[*runs.Mismatch](err); ok {
		err = r.run.MarkUnstable(mismatch.Step)
	}
	if err != nil {
		remarks.warn("there are no keyframes or states from step %d on: %v", missing.step, err)
		return
	}
	remarks.warn("there are no keyframes or states after step %d: taking them changed the run on %s, "+
		"so the earlier ones may be off too", missing.step, r.run.Source().Label)
}

// checkReplays tries a run that was just recorded on a fresh target, as a file of
// the given format would play. It fails only if ctx ends.
func checkReplays(
	ctx context.Context, recorded *replay.Recording, source *targets.Source, formatName string, remarks *Remarks,
) error {
	problem := replayProblem(ctx, recorded, source)
	// Other programs' formats always start from their snapshot of step 0.
	holdsStart := formatName == "replay" || formatName == "jsonl"
	if problem == nil && recorded.HasInitialSnapshot() && !recorded.StartsFromSnapshot() && !holdsStart {
		fromSnapshot, err := startingFrom(recorded, recorded.InitialSnapshot)
		if err == nil {
			err = replayProblem(ctx, fromSnapshot, source)
		}
		if err != nil {
			problem = fmt.Errorf("from its snapshot of step 0, which lacks some of the state, %w", err)
		}
	}
	remarks.Check = Replays
	if problem != nil {
		remarks.Check = Diverges
		remarks.warn("the recording does not replay on a fresh %s: %v", source.Label, problem)
	}
	return context.Cause(ctx)
}

func replayProblem(ctx context.Context, recording *replay.Recording, source *targets.Source) error {
	step, err := playAndCompare(ctx, recording, source, recording.LastStep())
	if step != runs.NoMismatch {
		return fmt.Errorf("it diverges at step %d", step)
	}
	return err
}

// noteChange says whether a new baseline has moved away from the old one.
func noteChange(name string, original, recorded *replay.Recording, remarks *Remarks) {
	if step := firstDifference(original.Checksums(), recorded.Checksums()); step != runs.NoMismatch {
		remarks.note("checksumsChanged", "the new checksums first differ from those in %s at step %d", name, step)
	} else if verifiable(original) && original.LastStep() <= recorded.LastStep() {
		remarks.note("checksumsAgree", "the new checksums agree with those in %s", name)
	}
}
