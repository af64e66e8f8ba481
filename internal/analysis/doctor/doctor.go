// Package doctor names the cause of a divergence by experiment: it runs the
// target in many ways that should all give the straight run, and reports those
// that do not. It knows no files or players, and prints nothing.
//
// An examination goes like this:
//
//  1. Choose whether runs start from a reset or from the recording's snapshot (start.go).
//  2. Make a few fresh runs. The longest is the straight run (try_fresh_runs.go).
//  3. Run the table in experiments.go. Most experiments drive a fresh copy with a
//     script (probe.go), and repeat any difference to rule out chance (confirm.go).
//  4. Leave one finding for each fault, where several experiments met it (merge.go).
//  5. Replay the whole recording, and explain a divergence that is left (try_recording.go).
//  6. Trace the findings to their lines of source (lines.go).
//
// To add an experiment, see the top of experiments.go.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

// A Subject is a recording and the target to examine on it.
type Subject struct {
	// File must have a run.
	compare.File
	// Spec is how that run's target was started. It has no command if the target is built in.
	Spec targets.Spec
	// Open starts the target with another environment.
	Open func(context.Context, targets.Spec) (*targets.Source, error)
	// Spent is how much of the budget it took to start the run's target.
	Spent time.Duration
	// Lines, if set, has findings traced to their line of source.
	Lines *blame.Options
}

// A doctor is one examination.
type doctor struct {
	Settings
	subject   Subject
	recording *replay.Recording
	source    *targets.Source
	filter    diverge.Filter
	schedule  *schedule

	// played is what the experiments run: the recording, or its inputs from a reset.
	played *replay.Recording
	// fromResetAlone is the recording's setup and inputs without its initial snapshot. One
	// that starts in mid-run has no inputs there, since they belong to another world.
	fromResetAlone *replay.Recording
	// initialSnapshotFailsBy, if set, is a step of the recording that a run from a
	// reset gives, and a run from its snapshot of step 0 does not.
	initialSnapshotFailsBy *int

	// straight is a fresh run from step first to horizon. No experiment goes further.
	straight       replay.Timeline
	first, horizon int
	// againstFile compares that run with the recorded checksums.
	againstFile diverge.Comparison

	// verdicts has an entry for every experiment. Each is written by its own
	// experiment alone, and read by later stages.
	verdicts map[string]*verdict
	finished atomic.Int64
}

// Examine runs the experiments. It fails if the target cannot even run the
// recording, if its code changes meanwhile, or if an experiment breaks down and
// the others find no fault in the target.
func Examine(ctx context.Context, subject Subject, settings Settings) (Report, error) {
	if err := settings.Validate(); err != nil {
		return Report{}, err
	}
	settings.Repeat = cmp.Or(settings.Repeat, DefaultRepeat)
	settings.Budget = cmp.Or(settings.Budget, DefaultBudget)
	d := &doctor{
		Settings: settings, subject: subject, recording: subject.Recording, played: subject.Recording,
		source: subject.Run.Source(), first: subject.Recording.FirstStep(), verdicts: map[string]*verdict{},
	}
	d.filter, _ = diverge.NewFilter(settings.Ignore, settings.Tolerance) // validated above
	if d.recording.LastStep() == d.first {
		return Report{}, fmt.Errorf("%s has no steps to run", subject.Name)
	}
	for _, name := range Names() {
		d.verdicts[name] = new(skipped("not asked for"))
	}
	err := d.runExperiments(ctx)
	// An earlier one of these may be what caused a later one.
	if err := cmp.Or(context.Cause(ctx), d.source.CheckUnchanged(), err, d.checkFinished()); err != nil {
		return Report{}, err
	}
	report := d.report()
	d.addLines(ctx, report.Findings)
	return report, context.Cause(ctx)
}

func (d *doctor) runExperiments(ctx context.Context) (err error) {
	budget := d.budget()
	deadline := time.Now().Add(budget - d.subject.Spent)
	d.schedule = &schedule{budget: budget, deadline: deadline, leastStart: d.source.StartTook}
	d.reportProgress(ctx, 0)
	// tryRecording will need it, and a game may load for a long time in its reset.
	if !d.source.Limited() {
		d.subject.Run.Start()
	}
	if err := d.chooseStart(ctx, budget/6); err != nil {
		return err
	}
	*d.verdicts[freshRuns], err = d.tryFreshRuns(ctx, budget/4)
	if err != nil {
		return err
	}
	d.reportProgress(ctx, 1)
	if d.horizon < d.recording.LastStep() && !d.againstFile.Diverged {
		d.subject.Run.Begin() // tryRecording will need all of it.
	}
	for i, stage := range stages {
		// A stage also gets its part of what the earlier ones did not need.
		d.runStage(ctx, stage, max(budget/4, time.Until(deadline)/time.Duration(len(stages)-i)))
	}
	d.spendRestOfBudget(ctx, deadline)
	d.mergeRepeats()
	replayed, err := d.tryRecording(ctx)
	if errors.Is(err, errConstantChecksum) {
		return fmt.Errorf("%s could not be fully checked: %w", d.source.Label, err)
	}
	if err != nil {
		replayed = broken(err)
	}
	*d.verdicts[recorded] = replayed
	return nil
}

// checkFinished keeps a broken experiment from reading as a sound target.
func (d *doctor) checkFinished() error {
	faulty := d.hasFinding(func(f Finding) bool { return !f.Cause.IsPlainDivergence() })
	for _, name := range Names() {
		err := d.verdicts[name].err
		_, ourBug := errors.AsType[*panics.Error](err)
		switch {
		case err == nil || faulty && !ourBug:
		case ourBug || name == recorded:
			return err
		default:
			return fmt.Errorf("the experiment %s could not be run, so %s is not fully checked; "+
				"fix this, or run only the other experiments: %w", name, d.source.Label, err)
		}
	}
	return nil
}

func (d *doctor) report() Report {
	report := Report{Findings: []Finding{}, FirstStep: d.first, Covered: d.horizon, LastStep: d.recording.LastStep()}
	for _, name := range Names() {
		v := d.verdicts[name]
		if v.cutShort {
			report.Covered = min(report.Covered, v.reached)
		}
		if v.cutShort && v.result == Skipped {
			report.NoTimeFor = append(report.NoTimeFor, name)
		}
		report.Experiments = append(report.Experiments, Experiment{name, v.result, v.detail})
		for _, finding := range v.findings {
			finding.Experiment = name
			report.Findings = append(report.Findings, finding)
		}
	}
	return report
}
