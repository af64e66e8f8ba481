package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/sim"
)

// maxLaterSteps bounds how many steps are searched for something to show, as each may cost a seek.
const maxLaterSteps = 128

// healingSteps is how far a run is followed in the hope that it rejoins a file that it has left.
const healingSteps = 60

// explain says of a divergence which side is at fault, and in which parts and fields.
func (p *Pair) explain(ctx context.Context, v *Verdict) error {
	p.noteOddOnesOut(ctx, v)
	if p.witness == "" {
		p.noteCloserBuild(ctx, v)
	}
	p.distrustChecksums()
	if err := p.noteBlindSpot(ctx, v); err != nil {
		return err
	}
	if err := p.noteKeyframeHint(ctx, v); err != nil {
		return err
	}
	if err := p.nameParts(ctx, v); err != nil {
		return err
	}
	if p.hasLog() {
		p.noteLaterParts(v)
		v.note("noFields", "The fields that differ cannot be named, because %s.", noStatesInLogs)
		return nil
	}
	return p.nameFields(ctx, v)
}

// nameFields takes them from the step of the divergence, or else from the nearest later one that has any.
func (p *Pair) nameFields(ctx context.Context, v *Verdict) error {
	atStep, err := p.diffAt(ctx, p.To)
	if err != nil {
		return err
	}
	if atStep.hasFields() {
		p.setFields(v, p.To, atStep)
		return nil
	}
	// Equal states, or a checksum that varies between runs, do not show that the initial states differ.
	if atStep != nil || p.sawNondeterminism() {
		kept := slices.DeleteFunc(v.Details, func(n note.Note) bool { return n.Code == codeInitialStatesDiffer })
		v.List = note.NewList(kept...)
	}
	switch {
	case atStep.agreesByChance():
		v.note("noFields", "The fields that differ cannot be named: the target is not deterministic, and another "+
			"run of it did not differ at step %d.", p.To)
		return nil
	case atStep != nil:
		v.note("stateLeavesOut", "The states of step %d show no difference, "+
			"so the checksum covers something that the state leaves out.", p.To)
	case !p.options.exact():
		v.note("filterNotApplied", "Without both states of step %d, the filter could not be applied there.", p.To)
	}
	step, later, err := p.nearestLaterDiff(ctx, p.lastStepToSimulate(atStep != nil))
	if err != nil {
		return err
	}
	missedByFlightRecorder := atStep == nil && p.noteFlightGaps(v)
	switch {
	case later != nil && missedByFlightRecorder:
		v.note("laterFields", "The fields are from step %d, and may be symptoms.", step)
		p.setFields(v, step, later)
	case later != nil && atStep == nil:
		v.note("laterFields", "The fields are from step %d and may be symptoms, since a file has no state of step %d. "+
			"To get the first fields, have every player's game call desync(), "+
			"or compare with the build that made the file.", step, p.To)
		p.setFields(v, step, later)
	case later != nil:
		v.note("laterFields", "The fields are from step %d, where the states were next seen to differ.", step)
		p.setFields(v, step, later)
	case missedByFlightRecorder && p.A.File().NoRun == "" && p.B.File().NoRun == "":
		v.note("noFields", "The fields that differ cannot be named without both states.")
	case atStep == nil:
		why := note.New("noFields", "The fields that differ cannot be named, because %s.", p.WhyNoStates())
		why.Remedy = cmp.Or(p.A.File().NoRunRemedy, p.B.File().NoRunRemedy)
		v.Add(why)
		if !missedByFlightRecorder && p.A.File().Run == nil && p.B.File().Run == nil {
			v.note("flightAdvice",
				"To get them without running the game, have every player's game call desync(), or record states.")
		}
	}
	return nil
}

func (p *Pair) setFields(v *Verdict, step int, diff *stateDiff) {
	v.FieldsStep = &step
	v.Fields, v.FieldCount = firstFields(diff.Fields), len(diff.Fields)
	v.noteRenumbering(diff.Fields)
	for i, side := range p.both() {
		v.Sides[p.Index[i]].StateFrom = diff.from[i]
		switch file := side.File(); diff.from[i] {
		case Restored:
			v.note("restoredState", "The state of %s is restored from its keyframe of step %d.", file.Name, step)
		case AnotherRun:
			v.Add(file.anotherRunNote())
		}
	}
}

func (v *Verdict) noteRenumbering(fields []diverge.Field) {
	for _, field := range fields {
		if field.Renumbered == nil {
			continue
		}
		others := ""
		if count := field.Renumbered.References; count > 0 {
			others = " and in " + plain.Count(count, "reference")
		}
		v.note("renumbered", "Objects are matched by content, since their ids have shifted, as after an extra spawn. "+
			"Side b has another id for %s%s, which %s stands for. What both sides have is named by side a's id.",
			plain.Count(field.Renumbered.Objects, "object"), others, field.Path)
	}
}

// lastStepToSimulate says how far past the divergence runs may show fields that no file holds.
func (p *Pair) lastStepToSimulate(hasBothStates bool) int {
	switch {
	case hasBothStates:
		return p.lastStep()
	case p.A.File().Run == p.B.File().Run:
		return p.To // One run cannot differ from itself.
	}
	return min(p.To+healingSteps, p.lastStep())
}

// nearestLaterDiff tries the steps that a file holds, and others at growing gaps as far as a step.
func (p *Pair) nearestLaterDiff(ctx context.Context, last int) (int, *stateDiff, error) {
	steps := StoredSteps(p.To+1, p.lastStep(), p.A, p.B)
	for gap := 1; p.To+gap <= last; gap += max(gap/4, 1) {
		steps = append(steps, p.To+gap)
	}
	slices.Sort(steps)
	tries := 0
	for _, step := range slices.Compact(steps) {
		if tries == maxLaterSteps {
			break
		}
		if !p.canShow(step) || p.agreeAt(ctx, step) && !p.blind {
			continue
		}
		tries++
		if diff, err := p.diffAt(ctx, step); err != nil || diff.hasFields() {
			return step, diff, err
		}
	}
	return 0, nil, context.Cause(ctx)
}

func (s *Session) sawNondeterminism() bool {
	return slices.ContainsFunc(s.Failures(), isNondeterministic)
}

const noStatesInLogs = "a log holds only checksums"

// WhyNoStates says why the pair has no fields to show, in words that follow "because".
func (p *Pair) WhyNoStates() string {
	if p.sawNondeterminism() {
		return "the target is not deterministic"
	}
	for _, side := range p.both() {
		switch file := side.File(); {
		case isLog(side):
			return noStatesInLogs
		case len(side.stored().StateSteps()) > 0:
		case file.Run == nil:
			return file.noTarget() + ", and it holds no states"
		case !file.reportsState():
			return file.target() + " does not report its state"
		}
	}
	if IsTarget(p.A) && IsTarget(p.B) {
		return "a target failed"
	}
	return "a file has no state where the sides differ; " +
		"compare with the build that made it, have the game call desync(), or record states"
}

// noteBlindSpot looks at the step before, where a field that the checksum misses may already differ.
func (p *Pair) noteBlindSpot(ctx context.Context, v *Verdict) error {
	// With one run, only a recorded state could differ, and that has been compared already.
	oneRun := p.A.File().Run == p.B.File().Run
	if p.LastMatch < 0 || p.LastMatch != p.To-1 || oneRun || p.blind || !p.agreeAt(ctx, p.LastMatch) {
		return nil
	}
	diff, err := p.diffAt(ctx, p.LastMatch)
	if err != nil || !diff.hasFields() {
		return err
	}
	fields := cmp.Or(diff.Fields[0].Path, "the state")
	if len(diff.Fields) > 1 {
		fields += fmt.Sprintf(" (and %d more)", len(diff.Fields)-1)
	}
	v.note("checksumMissesField", "At step %d the checksums agree, but %s already differs. "+
		"If the simulation depends on it, that is the origin, and the checksum misses it.", p.LastMatch, fields)
	return nil
}

// noteKeyframeHint looks inside an interval that re-simulation cannot narrow.
// A restore can be wrong, so this is a note and never the step.
func (p *Pair) noteKeyframeHint(ctx context.Context, v *Verdict) error {
	file, isFile := p.A.(*fileSide)
	if p.blind || !isFile || !IsTarget(p.B) || !p.B.File().Run.Source().Capabilities.Snapshots {
		return nil
	}
	steps := stepsWithin(file.stored().KeyframeSteps(), p.Earliest(), p.To-1)
	for i, step := range steps {
		progress.Report(ctx, "restoring keyframe", i, len(steps))
		restored, err := file.restore(ctx, runs.Query{Step: step})
		if restored == nil {
			return file.keepFailure(ctx, err)
		}
		if checksum, _ := ChecksumAt(ctx, p.B, step); restored.Checksum != checksum {
			v.note("keyframeHint", "The keyframe of step %d is the first that restores to another checksum "+
				"than the run's. If the keyframes are faithful, the divergence began by then.", step)
			break
		}
	}
	return nil
}

func (p *Pair) nameParts(ctx context.Context, v *Verdict) error {
	a, err := partsAt(ctx, p.A, p.To)
	if a == nil {
		return err
	}
	b, err := partsAt(ctx, p.B, p.To)
	v.Parts = differingParts(a, b)
	return err
}

// partsAt takes a side's parts from its file, from its run's timeline, or by asking the target.
func partsAt(ctx context.Context, side Side, step int) (sim.Parts, error) {
	run := side.File().Run
	if parts := side.stored().Checksums().PartsAt(step); parts != nil || run == nil {
		return parts, nil
	}
	timeline, _ := run.Timeline()
	if parts := timeline.PartsAt(step); parts != nil && step <= side.runThrough() {
		return parts, nil
	}
	if !run.Source().Capabilities.Parts && len(timeline.PartNames()) == 0 {
		return nil, nil
	}
	view, err := side.simulate(ctx, runs.Query{Step: step, Parts: true})
	if view == nil {
		return nil, side.reader().keepFailure(ctx, err)
	}
	return view.Parts, nil
}

func differingParts(a, b sim.Parts) []string {
	names := []string{}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if other, has := b[name]; has && other != a[name] {
			names = append(names, name)
		}
	}
	return names
}
