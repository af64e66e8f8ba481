package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/plain"
	"github.com/replayd/replayd/internal/progress"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

var shifts = []int{-1, 1, -2, 2, -3, 3}

// tryInputShifts moves all the inputs, and then only those from the divergence
// on, as an input delay that changes in mid-match would.
func (d *doctor) tryInputShifts(ctx context.Context, allowed time.Duration) (verdict, error) {
	switch {
	case !d.againstFile.Diverged:
		return skipped("the target does not leave the recording"), nil
	case len(d.recording.InputsBetween(d.first, d.againstFile.To+slices.Max(shifts))) == 0:
		return skipped("there are no inputs before the divergence"), nil
	}
	checksums, reached := d.recording.Checksums(), d.horizon
	for _, partly := range []bool{false, true} {
		for _, shift := range shifts {
			from, which := d.first, "every input"
			if partly {
				from = max(d.againstFile.LastMatch, d.first)
				which = fmt.Sprintf("every input from step %d on", from)
			}
			shifted, err := d.shiftInputs(from, shift)
			if err != nil {
				return verdict{}, err
			}
			got, err := d.run(ctx, plan{script: straightTo(d.horizon), recording: shifted, expected: &checksums, allowed: allowed})
			// A target may well refuse inputs at the wrong step.
			if err == nil && !got.left && got.reached >= d.againstFile.To {
				finding := newFinding(InputShift, d.againstFile.To, fmt.Sprintf(
					"The target leaves the recording at step %d, but gives all its checksums up to step %d once %s is %s.", d.againstFile.To, got.reached, which, describeShift(shift)))
				return failed(finding), nil
			}
			if got.late {
				reached = min(reached, got.reached)
			}
		}
	}
	return passed("inputs up to %d steps earlier or later do not help", slices.Max(shifts)).cutShortIf(reached < d.horizon, reached), context.Cause(ctx)
}

func describeShift(shift int) string {
	if shift < 0 {
		return plain.Count(-shift, "step") + " earlier"
	}
	return plain.Count(shift, "step") + " later"
}

// shiftInputs returns what is needed to run the recording, with its inputs from a step on moved.
func (d *doctor) shiftInputs(from, shift int) (*replay.Recording, error) {
	builder, err := replay.NewBuilder(d.recording.Header())
	if err != nil {
		return nil, err
	}
	var records []replay.Record
	if d.recording.HasInitialSnapshot() {
		records = append(records, replay.Record{Kind: replay.KindSnapshot, Step: d.first, Load: d.recording.InitialSnapshot})
	}
	if checksum, has := d.recording.Checksums().At(d.first); has {
		records = append(records, replay.Record{Kind: replay.KindChecksum, Step: d.first, Checksum: checksum})
	}
	for _, input := range d.recording.Inputs() {
		if input.Step >= from {
			input.Step = max(input.Step+shift, d.first)
		}
		records = append(records, replay.Record{Kind: replay.KindInput, Step: input.Step, Data: input.Payload})
	}
	slices.SortStableFunc(records, func(a, b replay.Record) int { return a.Step - b.Step })
	for _, record := range records {
		if err := builder.Add(record); err != nil {
			return nil, err
		}
	}
	return builder.Recording(), nil
}

// judgeRecording blames the build only when nothing else has been found.
func (d *doctor) judgeRecording(ctx context.Context) verdict {
	file := d.againstFile
	explained := len(d.report().Findings) > 0
	switch {
	case !file.Diverged && file.LastMatch <= d.first:
		return skipped("the recording has no checksum from step %d to %d", d.first+1, d.horizon)
	case !file.Diverged:
		return passed("the recorded checksums match, to step %d", file.LastMatch)
	case !explained && !d.asksFor(recorded):
		return skipped("not asked for, but the target leaves the recording by step %d", file.To)
	case explained:
		return verdict{result: Failed, detail: fmt.Sprintf("the target leaves the recording by step %d", file.To)}
	}
	return d.blameBuild(ctx)
}

// listed gives a sentence that names the experiments of some kind, or "" if there are none.
func (d *doctor) listed(what string, is func(*verdict) bool) string {
	names := slices.DeleteFunc(Names(), func(name string) bool { return name == recorded || !is(d.verdicts[name]) })
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(" These %s: %s.", what, strings.Join(names, ", "))
}

// blameBuild takes the step and the fields from a bisect, which applies the filter.
func (d *doctor) blameBuild(ctx context.Context) verdict {
	onTarget := d.patient
	onTarget.OnTarget = true
	v, err := compare.Bisect(progress.Muted(ctx), []compare.Side{d.patient, onTarget}, d.comparing())
	// That was one more fresh run, and it may be the one that tells.
	again, _ := d.patient.Run.Timeline()
	if found := diverge.Timelines(d.straight, again); found.Diverged {
		return failed(d.unstableFinding(ctx, found.To, "Two fresh runs"))
	}
	step, lastMatch := d.againstFile.To, d.againstFile.LastMatch
	switch {
	case err != nil:
		return broken(err)
	case v.Outcome == compare.Same:
		return passed("the recorded checksums differ only in what is ignored")
	case v.Step != nil && v.LastMatch != nil:
		step, lastMatch = *v.Step, *v.LastMatch
	}
	where := fmt.Sprintf("at step %d", step)
	if earliest := max(lastMatch+1, d.first); earliest < step {
		where = fmt.Sprintf("somewhere from step %d to %d", earliest, step)
	}
	finding := newFinding(BuildDiffers, step, fmt.Sprintf("The target is sound in every experiment that ran, yet leaves the recording %s.", where))
	finding.Evidence += d.listed("were skipped", func(v *verdict) bool { return v.result == Skipped }) +
		d.listed("ran out of time", func(v *verdict) bool { return v.result == Passed && v.cutShort })
	finding.Hints = v.Notes
	if v.FieldsStep != nil {
		finding.setFields(*v.FieldsStep, v.Fields)
		finding.FieldCount = v.FieldCount
	}
	return failed(finding)
}
