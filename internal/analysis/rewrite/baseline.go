package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

// newBaseline returns the recording as the target runs it now. Checksums, parts,
// keyframes and states are new, at the steps that had them, and the rest is as it
// was. One with no checksum past its first step gets one at every step.
func newBaseline(ctx context.Context, run *runs.Run, old *replay.Recording, spool *spool) (*replay.Recording, error) {
	source := run.Source()
	recorded := old.Checksums()
	hasParts := len(recorded.PartNames()) > 0
	samples := samplesOf(old, source.Capabilities)
	if lacking := lackingAbility(source.Capabilities, samples, hasParts); lacking != "" {
		err := fmt.Errorf("it has %s, which %s cannot give", lacking, source.Label)
		remedy := note.Remedy{Action: note.Record, Advice: "; {action} writes it without them"}
		return nil, note.Wrap(notUpdatable, err, remedy)
	}
	r := recorder{script: old, run: runs.New(old, source, runs.Options{Parts: hasParts}), spool: spool}
	defer r.run.Close()
	if err := r.checkSound(ctx, run); err != nil {
		return nil, err
	}
	err := r.takeSamples(ctx, samples, old.LastStep())
	if mismatch, ok := errors.AsType[*runs.Mismatch](err); ok {
		err = fmt.Errorf("taking keyframes or states changes the run on %s, from step %d",
			source.Label, mismatch.Step)
		err = cmp.Or(source.CheckUnchanged(), err)
	}
	if err != nil {
		return nil, err
	}
	everywhere := !verifiable(old)
	return r.finish(ctx, baselineHeader(old.Header(), source), func(step int) (checksum, parts bool) {
		_, had := recorded.At(step)
		return had || everywhere, recorded.PartsAt(step) != nil
	})
}

// samplesOf lists a recording's keyframes and states, but no keyframe past the end, which
// no run reaches. The initial snapshot counts, if the run does not start from it.
func samplesOf(old *replay.Recording, can sim.Capabilities) (samples []sample) {
	if old.HasInitialSnapshot() && !old.StartsFromSnapshot() && can.Snapshots {
		samples = append(samples, sample{old.FirstStep(), replay.KindSnapshot})
	}
	for _, step := range within(old.KeyframeSteps(), 0, old.LastStep()) {
		samples = append(samples, sample{step, replay.KindSnapshot})
	}
	for _, step := range old.StateSteps() {
		samples = append(samples, sample{step, replay.KindState})
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return a.step - b.step })
	return slices.Compact(samples)
}

func lackingAbility(can sim.Capabilities, samples []sample, hasParts bool) string {
	has := func(kind replay.Kind) bool {
		return slices.ContainsFunc(samples, func(s sample) bool { return s.kind == kind })
	}
	switch {
	case has(replay.KindSnapshot) && !can.Snapshots:
		return "keyframes"
	case has(replay.KindState) && !can.State:
		return "states"
	case hasParts && !can.Parts:
		return "parts"
	}
	return ""
}

// checkSound requires the recorder's straight run to repeat an earlier one, and to prove something.
func (r *recorder) checkSound(ctx context.Context, earlier *runs.Run) error {
	first, err := earlier.Await(ctx, r.script.LastStep())
	if err != nil {
		return err
	}
	step, err := r.run.FirstMismatch(ctx, first, 0, r.script.LastStep(), false)
	switch {
	case err != nil:
		return err
	case step != runs.NoMismatch:
		return r.run.MarkUnstable(step)
	case !compare.Changes(first) && first.Len() > 1 && len(r.script.StateSteps()) == 0:
		return fmt.Errorf("the checksum of %s never changes, so the new file would prove nothing", r.run.Source().Label)
	}
	return nil
}

func baselineHeader(header replay.Header, source *targets.Source) replay.Header {
	if header.Target.Version != "" {
		header.Target.Version = source.Info.Version
	}
	// A file that names no target stays one that any may play.
	if header.Target != (sim.Info{}) {
		header.Target.Build = source.Info.Build
	}
	return header
}
