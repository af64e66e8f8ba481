// Package doctor names the cause of a divergence by experiment: it runs the
// target in many ways that should all give the straight run, and reports those
// that do not. It knows no files or players, and prints nothing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replayd/replayd/internal/compare"
	"github.com/replayd/replayd/internal/panics"
	"github.com/replayd/replayd/internal/progress"
	"github.com/replayd/replayd/internal/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

// A doctor is one examination.
type doctor struct {
	Settings
	patient   compare.Side
	recording *replay.Recording
	source    *targets.Source
	filter    diverge.Filter

	// straight is the first fresh run, which goes from step first to horizon.
	straight       replay.Timeline
	first, horizon int
	// againstFile is how that run stands to the recorded checksums.
	againstFile diverge.Comparison

	// verdicts has an entry for every experiment. Each is written by its own
	// experiment alone, and read by later stages.
	verdicts map[string]*verdict
	finished atomic.Int64
}

// A verdict is what one experiment came to.
type verdict struct {
	result   Result
	detail   string
	findings []Finding
	// unsteady is set if the experiment left the straight run in another way each time.
	unsteady bool
	// broke is why the experiment could not be finished. It then counts as skipped.
	broke error
	// cutShort is set if the time allowed ran out, with the steps up to reached tried.
	cutShort bool
	reached  int
	allowed  time.Duration
}

func passed(format string, args ...any) verdict {
	return verdict{result: Passed, detail: fmt.Sprintf(format, args...)}
}

func skipped(format string, args ...any) verdict {
	return verdict{result: Skipped, detail: fmt.Sprintf(format, args...)}
}

func broken(err error) verdict {
	return verdict{result: Skipped, detail: "it could not be run: " + err.Error(), broke: err}
}

func failed(findings ...Finding) verdict {
	return verdict{result: Failed, detail: fmt.Sprintf("differs at step %d", findings[0].Step), findings: findings}
}

// An experiment may use about the time that it is allowed.
type experiment struct {
	name string
	run  func(d *doctor, ctx context.Context, allowed time.Duration) (verdict, error)
}

const (
	freshRuns     = "fresh-runs"
	pace          = "pace"
	callsSnapshot = "snapshot-calls"
	callsChecksum = "checksum-calls"
	keyframes     = "keyframes"
	recorded      = "recording"
)

// stages run in turn, and the experiments of one at once. The second stage
// needs to know whether its own calls disturb the target.
var stages = [][]experiment{{
	{pace, (*doctor).tryPauses},
	{"second-run", (*doctor).trySecondRun},
	{"state-calls", (*doctor).tryStateCalls},
	{"draw-calls", (*doctor).tryDrawCalls},
	{callsSnapshot, (*doctor).trySnapshotCalls},
	{callsChecksum, (*doctor).tryChecksumCalls},
	{"states", (*doctor).tryStates},
}, {
	{keyframes, (*doctor).tryKeyframes},
	{"snapshots", (*doctor).trySnapshots},
	{"rollbacks", (*doctor).tryRollbacks},
	{"input-shifts", (*doctor).tryInputShifts},
}}

// Names lists the experiments, in the order of a report.
func Names() []string {
	names := []string{freshRuns}
	for _, e := range slices.Concat(stages...) {
		names = append(names, e.name)
	}
	return append(names, recorded)
}

// Examine runs the experiments on a side that has a run. It fails if the
// target cannot even run the recording, or if an experiment breaks down and
// the others find no fault in the target.
func Examine(ctx context.Context, patient compare.Side, settings Settings) (Report, error) {
	if err := settings.Validate(); err != nil {
		return Report{}, err
	}
	settings.Repeat, settings.Budget = cmp.Or(settings.Repeat, DefaultRepeat), cmp.Or(settings.Budget, DefaultBudget)
	d := &doctor{Settings: settings, patient: patient, recording: patient.Recording, source: patient.Run.Source(), first: patient.Recording.FirstStep(), verdicts: map[string]*verdict{}}
	d.filter, _ = diverge.NewFilter(settings.Ignore, settings.Tolerance) // validated above
	if d.recording.LastStep() == d.first {
		return Report{}, fmt.Errorf("%s has no steps to run", patient.Name)
	}
	for _, name := range Names() {
		d.verdicts[name] = new(skipped("not asked for"))
	}
	budget, began := time.Duration(settings.Budget*float64(time.Second)), time.Now()
	share := budget / time.Duration(1+len(stages))
	d.reportProgress(ctx, 0)
	var err error
	if *d.verdicts[freshRuns], err = d.tryFreshRuns(ctx, share); err != nil {
		return Report{}, err
	}
	d.reportProgress(ctx, 1)
	for i, stage := range stages {
		// A stage also gets its part of what the earlier ones did not need.
		d.runStage(ctx, stage, max(share, (budget-time.Since(began))/time.Duration(len(stages)-i)))
		d.foldIntoClock()
	}
	d.spendRestOfBudget(ctx, began.Add(budget))
	d.foldRepeats()
	*d.verdicts[recorded] = d.judgeRecording(ctx)
	if ctx.Err() != nil {
		return Report{}, context.Cause(ctx)
	}
	if d.source.Outdated() {
		return Report{}, fmt.Errorf("%s has changed since it was started, so its runs cannot be compared", d.source.Label)
	}
	if err := d.checkFinished(); err != nil {
		return Report{}, err
	}
	return d.report(), nil
}

// checkFinished keeps a broken experiment from reading as a sound target.
func (d *doctor) checkFinished() error {
	guilty := slices.ContainsFunc(d.report().Findings, func(f Finding) bool { return f.Cause != BuildDiffers })
	for _, name := range Names() {
		err := d.verdicts[name].broke
		if _, bug := errors.AsType[*panics.Error](err); bug {
			return err
		}
		if err != nil && !guilty {
			return fmt.Errorf("the experiment %s could not be run, so %s cannot be called sound; mend this, or run only the other experiments: %w", name, d.source.Label, err)
		}
	}
	return nil
}

func (d *doctor) reportProgress(ctx context.Context, more int) {
	progress.Report(ctx, "finished experiment", int(d.finished.Add(int64(more))), len(Names()))
}

func (d *doctor) runStage(ctx context.Context, stage []experiment, share time.Duration) {
	unstableIn, unstable := d.found(Nondeterministic)
	allowed := d.allowance(share, len(stage))
	var group errgroup.Group
	// One more, since the pauses use no core.
	group.SetLimit(d.workers() + 1)
	for _, e := range stage {
		switch {
		case !d.asksFor(e.name):
		case unstable != nil && e.name == pace:
			*d.verdicts[pace] = d.hintFromPauses(ctx, unstable, share)
		case unstable != nil:
			*d.verdicts[e.name] = skipped("%s, so this would only repeat that", runsDiffer(unstableIn))
		default:
			group.Go(func() error {
				var result verdict
				err := panics.Guard(func() (err error) {
					result, err = e.run(d, ctx, allowed)
					return err
				})()
				if err != nil {
					result = broken(err)
				}
				result.allowed = allowed
				*d.verdicts[e.name] = result
				d.reportProgress(ctx, 1)
				return nil
			})
		}
	}
	_ = group.Wait() // Errors become verdicts.
}

// found returns the first finding of a cause and its experiment, or nil.
func (d *doctor) found(cause Cause) (experiment string, _ *Finding) {
	for name, v := range d.withFindings {
		if i := slices.IndexFunc(v.findings, func(f Finding) bool { return f.Cause == cause }); i >= 0 {
			return name, &v.findings[i]
		}
	}
	return "", nil
}

func (d *doctor) report() Report {
	report := Report{Findings: []Finding{}, FirstStep: d.first, Covered: d.horizon, LastStep: d.recording.LastStep()}
	for _, name := range Names() {
		v := d.verdicts[name]
		if v.cutShort {
			report.Covered = min(report.Covered, v.reached)
		}
		report.Experiments = append(report.Experiments, Experiment{name, v.result, v.detail})
		for _, finding := range v.findings {
			finding.Experiment = name
			report.Findings = append(report.Findings, finding)
		}
	}
	return report
}
