package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

// tryRecording is a bisect of the whole recording, whatever the budget and the
// experiments asked for. A divergence that no fault found so far may explain is
// put down to the first of these that fits: a checksum that never changes, the
// snapshot of step 0, chance, and last what is known of the recording's build.
func (d *doctor) tryRecording(ctx context.Context) (verdict, error) {
	faulty := d.hasFinding(func(f Finding) bool { return f.Cause != StaleKeyframes })
	switch {
	case faulty && d.againstFile.Diverged && d.comparesExactly():
		return d.leavesRecording(d.againstFile.To), nil
	case d.initialSnapshotFailsBy != nil && faulty:
		return spoiledBySnapshot, nil
	case d.initialSnapshotFailsBy != nil:
		return d.judgeFromReset(ctx, *d.initialSnapshotFailsBy)
	}
	ctx, cancel := context.WithCancel(ctx)
	awaitSecondReplay := d.startSecondReplay(ctx)
	defer awaitSecondReplay()
	defer cancel()
	sides := []compare.Side{d.subject.AsRecorded(), d.subject.OnTarget()}
	bisected, err := compare.Bisect(progress.Muted(ctx), sides, d.comparing())
	if err != nil {
		return verdict{}, err
	}
	replayed, _ := d.subject.Run.Timeline()
	diverged := bisected.Outcome == compare.Diverged
	againstStraight := diverge.Timelines(d.straight, replayed)
	switch {
	case faulty && diverged:
		return d.leavesRecording(*bisected.Step), nil
	case diverged:
		return d.explainDivergence(ctx, bisected, replayed, awaitSecondReplay)
	case !faulty && d.played == d.recording && againstStraight.Diverged:
		return d.freshRunsDiffer(ctx, againstStraight.To), nil
	case !faulty && neverChanges(replayed):
		return d.judgeConstantChecksum(ctx, replayed)
	case bisected.Outcome == compare.Unknown:
		return skipped("%s", cmp.Or(bisected.Reason, "the recording has no checksum past its first step")), nil
	case d.againstFile.Diverged && !d.comparesExactly():
		return passed("the recorded checksums differ only in what is ignored"), nil
	}
	return passed("the recorded checksums match, to step %d", bisected.Compared.To), nil
}

// startSecondReplay runs beside the bisect if the budget ended the fresh runs early,
// and from a reset if the recording may have begun at one. If it leaves the recording
// as the bisect's run does, neither chance nor the initial snapshot is the cause,
// which spares a slow target two more runs. The outcome is empty if it did not finish.
func (d *doctor) startSecondReplay(ctx context.Context) (await func() outcome) {
	var group errgroup.Group
	var got outcome
	if d.horizon < d.recording.LastStep() && !d.againstFile.Diverged && d.workers() > 1 {
		group.Go(panics.Guard(func() (err error) {
			played := d.played
			if d.startIsInDoubt() {
				played = d.fromResetAlone
			}
			got, err = d.follow(ctx, played, d.recording.LastStep(), nil, 0)
			return err
		}))
	}
	return func() outcome {
		_ = group.Wait() // A run that failed has found no difference.
		return got
	}
}

// leavesRecording is for a divergence of a target that has a fault.
func (d *doctor) leavesRecording(step int) verdict {
	if _, finding := d.findFirst(hasCause(IncompleteSnapshot)); finding != nil {
		finding.addHint("plainRunDiverges", "A straight run also differs from the recording by step %d. "+
			"This fault explains that only if the live game restored a snapshot.", step)
	}
	return verdict{result: Failed, detail: fmt.Sprintf("the target differs from the recording by step %d", step)}
}

// explainDivergence is for a replay that leaves the recording, on a target in which no fault was found.
func (d *doctor) explainDivergence(
	ctx context.Context, bisected compare.Verdict, replayed replay.Timeline, awaitSecondReplay func() outcome,
) (verdict, error) {
	step := *bisected.Step
	if d.horizon == d.recording.LastStep() && neverChanges(d.straight) && d.againstFile.Diverged {
		if result, _ := d.judgeConstantChecksum(ctx, d.straight); result.result == Failed {
			result.detail = fmt.Sprintf("the target differs from the recording by step %d", step)
			return result, nil
		}
	}
	checksum, ran := replayed.At(step)
	second := awaitSecondReplay()
	if !second.differs || second.step != step || second.checksum != checksum {
		result, err := d.blameStartOrChance(ctx, replayed, step)
		if err != nil || result.result == Failed {
			return result, err
		}
	}
	earliest := d.first
	if bisected.LastMatch != nil {
		earliest = *bisected.LastMatch + 1
	}
	finding := d.divergenceFinding(earliest, step)
	if want, has := d.recording.Checksums().At(step); has && ran && checksum == want {
		finding = blindSpot("The recording and a fresh run", step, nil).findings[0]
	}
	finding.addNotes(bisected.Details...)
	if hint := d.verdicts[inputShifts].hint; hint != "" {
		finding.addHint("inputLeftOut", "%s", hint)
	}
	if bisected.FieldsStep != nil {
		finding.setFields(*bisected.FieldsStep, bisected.Fields)
		finding.FieldCount = bisected.FieldCount
	}
	return failed(finding), nil
}

// blameStartOrChance fails if a replay leaves the recording at a step because of
// its initial snapshot, or is not like other runs up to there.
func (d *doctor) blameStartOrChance(ctx context.Context, replayed replay.Timeline, step int) (verdict, error) {
	if d.startIsInDoubt() {
		result, err := d.blameInitialSnapshot(ctx, step)
		if result.has(StaleKeyframes) && d.blamesSnapshots() {
			return spoiledBySnapshot, nil
		}
		if err != nil || result.result == Failed {
			return result, err
		}
	}
	again := diverge.Timelines(d.straight, replayed)
	if step > d.horizon || d.played != d.recording {
		got, err := d.run(ctx, plan{script: straightTo(step), recording: d.recording, expected: &replayed})
		if err != nil {
			return verdict{}, err
		}
		again = diverge.Comparison{Diverged: got.differs, To: got.step}
	}
	if again.Diverged {
		return d.freshRunsDiffer(ctx, again.To), nil
	}
	return passed("another run does the same"), nil
}

// divergenceFinding is for a sound target that leaves the recording between two steps.
func (d *doctor) divergenceFinding(earliest, step int) Finding {
	where := fmt.Sprintf("at step %d", step)
	if earliest < step {
		where = fmt.Sprintf("somewhere from step %d to %d", earliest, step)
	}
	cause, origin := d.compareBuilds()
	evidence := fmt.Sprintf("The target passed every experiment that ran, but differs from the recording %s. %s",
		where, origin)
	if covered := d.report().Covered; covered < step {
		evidence = fmt.Sprintf(
			"The target differs from the recording %s, but the experiments ran out of time at step %d. %s",
			where, covered, origin)
		if cause != Unexplained {
			cause = OutOfTime
		}
	}
	evidence += d.listed("were skipped", func(v *verdict) bool { return v.result == Skipped })
	evidence += d.listed("ran out of time", func(v *verdict) bool { return v.result == Passed && v.cutShort })
	return newFinding(cause, step, "%s", evidence)
}

// compareBuilds returns why a sound target differs from the recording, and a sentence on how that is known.
func (d *doctor) compareBuilds() (Cause, string) {
	made, own := d.recording.Header().Target, d.source.Info
	switch {
	case made.Version != "" && own.Version != "" && made.Version != own.Version:
		return BuildDiffers, fmt.Sprintf("Version %q made the recording, and this is version %q.",
			made.Version, own.Version)
	case made.Build == "":
		return Unexplained, "The recording does not say which build made it."
	case own.Build == "":
		return Unexplained, "The target does not say which build it is."
	case made.Build != own.Build:
		return BuildDiffers, "Another build made the recording."
	}
	return UnrecordedChange, "This build made the recording."
}

// listed gives a sentence that names the experiments of some kind, or "" if there are none.
func (d *doctor) listed(what string, is func(*verdict) bool) string {
	names := slices.DeleteFunc(Names(), func(name string) bool { return name == recorded || !is(d.verdicts[name]) })
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(" These %s: %s.", what, strings.Join(names, ", "))
}

func neverChanges(checksums replay.Timeline) bool {
	return checksums.Len() > 1 && !compare.Changes(checksums)
}

// judgeConstantChecksum never passes, since such a checksum passes every experiment.
func (d *doctor) judgeConstantChecksum(ctx context.Context, replayed replay.Timeline) (verdict, error) {
	last, _ := replayed.Entry(replayed.Len() - 1)
	if d.source.Capabilities.State {
		samples, err := d.sample(ctx, spread(d.first, last, stateSamples), 0)
		if err != nil {
			return verdict{}, err
		}
		for _, later := range samples[1:] {
			if fields := d.diff(samples[0].state, later.state); len(fields) > 0 {
				finding := newFinding(ChecksumBlindSpot, later.step,
					"The checksum never changes, but the state of step %d (side b) is not that of step %d.",
					later.step, d.first)
				return failed(finding.withFields(fields)), nil
			}
		}
	}
	return verdict{}, errConstantChecksum
}

var errConstantChecksum = errors.New("the checksum never changes, so no experiment can show anything; " +
	"hash the game's state, or use a recording in which something happens")
