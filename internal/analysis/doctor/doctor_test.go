package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/arena"
)

func examineOn(t *testing.T, recording *replay.Recording, source *targets.Source, settings Settings) (Report, error) {
	run := runs.New(recording, source, runs.Options{})
	defer source.Close()
	defer run.Close()
	return Examine(t.Context(), Subject{File: compare.File{Name: "a", Recording: recording, Run: run}}, settings)
}

func examine(t *testing.T, recording *replay.Recording, create func() sim.Target, settings Settings) Report {
	t.Helper()
	source, err := targets.InProcess(context.Background(), "game", create, targets.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if settings.Budget == 0 {
		settings.Budget = 3600 // so that a busy machine covers as much as an idle one
	}
	report, err := examineOn(t, recording, source, settings)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func causes(report Report) []Cause {
	var found []Cause
	for _, finding := range report.Findings {
		found = append(found, finding.Cause)
	}
	return slices.Compact(found)
}

func experimentNamed(report Report, name string) Experiment {
	return report.Experiments[slices.IndexFunc(report.Experiments, func(e Experiment) bool { return e.Name == name })]
}

// withoutPauses keeps a test from sleeping.
var withoutPauses = Settings{Only: slices.DeleteFunc(Names(), func(name string) bool { return name == pace })}

func TestEachOfTheArenasFaultsGetsItsOwnCauseAndNoOther(t *testing.T) {
	if programs.UnderRace() {
		t.Skip("too slow under the race detector")
	}
	recording, err := arena.RecordMatch(t.Context(), arena.New(), 180)
	if err != nil {
		t.Fatal(err)
	}
	for fault, want := range map[string]struct {
		cause Cause
		field string
	}{
		"":                       {},
		"fma@30":                 {BuildDiffers, "bodies[id="},
		"unstable-sort@30":       {BuildDiffers, "bodies"},
		"entity-ids@30":          {BuildDiffers, "bodies[id="},
		"negative-zero":          {BuildDiffers, ""},
		"glitch@30":              {BuildDiffers, ""},
		"map-order@30":           {Nondeterministic, "bodies"},
		"leftover-state@30":      {LeftoverState, "bodies[id="},
		"incomplete-snapshot":    {IncompleteSnapshot, "random"},
		"wall-clock@30":          {WallClock, "bodies[id="},
		"shared-random@30":       {ObserverEffect, "random.draws"},
		"blind-spot@30":          {ChecksumBlindSpot, "players[id=1].bonus"},
		"input-shift":            {InputShift, ""},
		"input-shift@30":         {InputShift, ""},
		"incomplete-snapshot@99": {IncompleteSnapshot, ""},
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			// Pauses take seconds, and most faults have nothing to do with them.
			settings := withoutPauses
			if fault == "" || want.cause == WallClock || want.cause == Nondeterministic {
				settings = Settings{}
			}
			report := examine(t, recording, func() sim.Target { return faulty(t, strings.Fields(fault)...) }, settings)
			if got := causes(report); fault == "" && len(got) > 0 || fault != "" && !slices.Equal(got, []Cause{want.cause}) {
				t.Fatalf("got %q, want %q\n%+v", got, want.cause, report.Experiments)
			}
			if want.field != "" && (len(report.Findings[0].Fields) == 0 || !strings.HasPrefix(report.Findings[0].Fields[0].Path, want.field)) {
				t.Errorf("the first field is not in %s: %+v", want.field, report.Findings[0])
			}
		})
	}
}

func TestRapiersUnfaithfulKeyframes(t *testing.T) {
	for name, want := range map[string][][2]int{"pile-2d": {{50, 86}, {100, 105}}, "phase10": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, err := format.ReadFile(simtest.Corpus(t, "fourjs", name+".replay.json"))
			if err != nil {
				t.Fatal(err)
			}
			dir := simtest.Root(t, "sim", "examples", "rapier")
			if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
				simtest.Missing(t, "the Rapier example's packages; make test installs them")
			}
			source, err := targets.Open(t.Context(), targets.Spec{Command: []string{"node", "target.mjs"}, Dir: dir}, targets.Options{Timeout: time.Minute})
			if err != nil {
				t.Fatal(err)
			}
			report, err := examineOn(t, file.Recording, source, Settings{Only: []string{keyframes}, Budget: 3600})
			if err != nil {
				t.Fatal(err)
			}
			var got [][2]int
			for _, finding := range report.Findings {
				if got = append(got, [2]int{*finding.SnapshotStep, finding.Step}); finding.Cause != IncompleteSnapshot || len(finding.Fields) == 0 {
					t.Errorf("got %+v", finding)
				}
			}
			if !slices.Equal(got, want) || experimentNamed(report, keyframes).Result == Skipped {
				t.Errorf("got %v, want %v\n%+v", got, want, report.Experiments)
			}
		})
	}
}

func TestWhatCannotRunIsSkippedAndListed(t *testing.T) {
	recording := (&simtest.Build{}).Record(t, simtest.Take{Steps: 60, ChecksumEvery: 10})
	bare := &simtest.Build{NoSnapshots: true, NoState: true, Glitch: simtest.Between(25, 99)}
	report := examine(t, recording, bare.New, withoutPauses)
	for _, name := range []string{"state-calls", "draw-calls", "states", keyframes, "snapshots", "rollbacks"} {
		if got := experimentNamed(report, name); got.Result != Skipped || !strings.Contains(report.Findings[0].Evidence, name) {
			t.Errorf("got %+v and %q", got, report.Findings[0].Evidence)
		}
	}
	if finding := report.Findings[0]; finding.Cause != Unexplained || !strings.Contains(finding.Evidence, "from step 21 to 30") || !strings.Contains(finding.Meaning, "not recorded") {
		t.Errorf("got %+v", finding)
	}
}

func TestASnapshotCallThatDisturbsIsNotAlsoAnIncompleteSnapshot(t *testing.T) {
	touchy := &simtest.Build{SnapshotDisturbs: true}
	report := examine(t, touchy.Record(t, simtest.Take{Steps: 120, ChecksumEvery: 1, KeyframeEvery: 30}), touchy.New, withoutPauses)
	if len(report.Findings) != 1 || report.Findings[0].Cause != ObserverEffect || report.Findings[0].Step != 50 {
		t.Errorf("got %+v", report)
	}
}

func TestKeyframesOfAnotherBuildAreNotBlamed(t *testing.T) {
	recording := (&simtest.Build{Glitch: simtest.Between(45, 999)}).Record(t, simtest.Take{Steps: 120, ChecksumEvery: 1, KeyframeEvery: 30})
	if got := causes(examine(t, recording, (&simtest.Build{}).New, withoutPauses)); !slices.Equal(got, []Cause{Unexplained}) {
		t.Errorf("got %q", got)
	}
}

// Whichever copies the fault picks, no experiment that happened to meet it gets the blame.
func TestAnIntermittentFaultIsNondeterminism(t *testing.T) {
	recording := (&simtest.Build{}).Record(t, simtest.Take{Steps: 80, ChecksumEvery: 1, KeyframeEvery: 30})
	for every := int64(2); every < 12; every++ {
		var copies atomic.Int64
		create := func() sim.Target {
			if copies.Add(1)%every == 0 {
				return (&simtest.Build{Glitch: simtest.Between(40, 999)}).New()
			}
			return (&simtest.Build{}).New()
		}
		settings := withoutPauses
		if report := examine(t, recording, create, settings); len(report.Findings) > 0 && !slices.Equal(causes(report), []Cause{Nondeterministic}) {
			t.Errorf("one copy in %d gave %+v", every, report)
		}
		settings.Repeat = 12
		if report := examine(t, recording, create, settings); len(report.Findings) != 1 || report.Findings[0].Step != 40 || report.Findings[0].Experiment != freshRuns {
			t.Errorf("one copy in %d, repeated, gave %+v", every, report)
		}
	}
}

func TestABlindSpotIsTracedToItsFirstStep(t *testing.T) {
	var copies atomic.Int64
	create := func() sim.Target {
		serial := int(copies.Add(1))
		return (&simtest.Build{Unseen: func(step int) int { return serial * min(step/1234, 1) }}).New()
	}
	recording := (&simtest.Build{}).Record(t, simtest.Take{Steps: 9000})
	if report := examine(t, recording, create, withoutPauses); len(report.Findings) != 1 || report.Findings[0].Step != 1234 {
		t.Errorf("got %+v", report)
	}
	ignoring := withoutPauses
	ignoring.Ignore = []string{"unseen"}
	if report := examine(t, recording, create, ignoring); len(report.Findings) != 0 {
		t.Errorf("got %+v", report)
	}
}

func TestASpentBudgetSaysHowLittleWasCovered(t *testing.T) {
	sound := &simtest.Build{}
	settings := withoutPauses
	settings.Budget = 1e-9
	report := examine(t, sound.Record(t, simtest.Take{Steps: 50_000, FinalOnly: true}), sound.New, settings)
	if len(report.Findings) > 0 || report.Covered == report.LastStep || experimentNamed(report, recorded).Result != Passed {
		t.Errorf("got %+v", report)
	}
}

func TestACrashIsAnErrorThatNamesItsStep(t *testing.T) {
	source, err := targets.InProcess(t.Context(), "game", (&simtest.Build{CrashAt: 77}).New, targets.Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = examineOn(t, (&simtest.Build{}).Record(t, simtest.Take{Steps: 200}), source, Settings{})
	if err == nil || !strings.Contains(err.Error(), "from step 76 to 77") {
		t.Errorf("got %v", err)
	}
}

// An unrestorable is a sound target, but for restoring.
type unrestorable struct{ able }

type able interface {
	sim.Target
	ApplyInput(json.RawMessage) error
	sim.Snapshotter
	sim.StateReporter
}

func (unrestorable) Restore(int, []byte) error { panic("cannot restore") }

func TestABrokenExperimentIsNoCleanBillOfHealth(t *testing.T) {
	recording, err := arena.RecordMatch(t.Context(), arena.New(), 20)
	if err != nil {
		t.Fatal(err)
	}
	for _, faults := range [][]string{nil, {"glitch@10"}} {
		source, err := targets.InProcess(t.Context(), "game", func() sim.Target { return unrestorable{faulty(t, faults...)} }, targets.Options{})
		if err != nil {
			t.Fatal(err)
		}
		report, err := examineOn(t, recording, source, Settings{Only: []string{"snapshots", recorded}})
		if err == nil || !strings.Contains(err.Error(), "experiment snapshots could not be run") || !strings.Contains(err.Error(), "cannot restore") {
			t.Errorf("with %q, got %v and %+v", faults, err, report)
		}
	}
	// A fault that was found is worth having anyway.
	report := examine(t, recording, func() sim.Target { return unrestorable{faulty(t, "blind-spot@10")} }, withoutPauses)
	if !slices.Equal(causes(report), []Cause{ChecksumBlindSpot}) || !strings.Contains(experimentNamed(report, "snapshots").Detail, "cannot restore") {
		t.Errorf("got %+v", report)
	}
}

func faulty(t *testing.T, names ...string) able {
	var faults []arena.Fault
	for _, name := range names {
		fault, err := arena.ParseFault(name)
		if err != nil {
			t.Error(err)
		}
		faults = append(faults, fault)
	}
	return arena.New(faults...).(able)
}

func TestOurOwnBugFailsTheExamination(t *testing.T) {
	replaceStages(t, experiment{name: "bug", run: func(*doctor, context.Context, time.Duration) (verdict, error) { panic("ours") }})
	sound := &simtest.Build{}
	source, err := targets.InProcess(t.Context(), "game", sound.New, targets.Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = examineOn(t, sound.Record(t, simtest.Take{Steps: 5, ChecksumEvery: 1}), source, Settings{})
	if _, bug := errors.AsType[*panics.Error](err); !bug {
		t.Errorf("got %v", err)
	}
}

func TestAFreshRunThatAloneMatchesTheRecordingIsNondeterminism(t *testing.T) {
	sound, off := &simtest.Build{}, &simtest.Build{Glitch: simtest.Between(40, 999)}
	recording := sound.Record(t, simtest.Take{Steps: 80, ChecksumEvery: 1})
	var copies atomic.Int64
	create := func() sim.Target {
		// The first copy makes the player's straight run, and no experiment's.
		if copies.Add(1) == 1 {
			return sound.New()
		}
		return off.New()
	}
	if report := examine(t, recording, create, withoutPauses); !slices.Equal(causes(report), []Cause{Nondeterministic}) || report.Findings[0].Step != 40 {
		t.Errorf("got %+v", report)
	}
}

func TestADivergenceIsPlacedWhereItLeavesWhatIsNotIgnored(t *testing.T) {
	recording := (&simtest.Build{}).Record(t, simtest.Take{Steps: 80, ChecksumEvery: 1, StateEvery: 1})
	drifting := &simtest.Build{Glitch: func(step int) float64 { return float64(step/20) * 0.25 }}
	settings := withoutPauses
	settings.Tolerance = 0.6
	if report := examine(t, recording, drifting.New, settings); !slices.Equal(causes(report), []Cause{Unexplained}) || report.Findings[0].Step != 60 {
		t.Errorf("got %+v", report)
	}
}

func TestTheClockExplainsPlainRunsThatDifferLater(t *testing.T) {
	for flakyAt, want := range map[int]Cause{550: WallClock, 216: WallClock, 100: Nondeterministic} {
		d := &doctor{verdicts: map[string]*verdict{}}
		for _, name := range Names() {
			d.verdicts[name] = new(passed(""))
		}
		*d.verdicts[pace] = failed(newFinding(WallClock, 216, ""))
		*d.verdicts["second-run"] = failed(newFinding(Nondeterministic, flakyAt, ""))
		d.mergeIntoClock()
		d.mergeRepeats()
		if found := slices.Concat(d.verdicts[pace].findings, d.verdicts["second-run"].findings); len(found) != 1 || found[0].Cause != want || (want == Nondeterministic) != (len(found[0].Hints) == 1) {
			t.Errorf("with straight runs that differ at step %d, got %+v", flakyAt, found)
		}
	}
}

func TestARareFaultThatPausesBringOnGetsItsFieldAndTheClockHint(t *testing.T) {
	recording := (&simtest.Build{}).Record(t, simtest.Take{Steps: 4, ChecksumEvery: 1})
	// The copies come in this order: the player's, 2 fresh runs, one with pauses, a
	// plain one that differs too, 4 that agree, and then plain and paused in turn.
	var copies atomic.Int64
	create := func() sim.Target {
		if slices.Contains([]int64{4, 5, 11}, copies.Add(1)) {
			return (&simtest.Build{Glitch: simtest.Between(3, 999)}).New()
		}
		return (&simtest.Build{}).New()
	}
	report := examine(t, recording, create, Settings{Only: []string{pace}, Repeat: 2})
	if !slices.Equal(causes(report), []Cause{Nondeterministic}) {
		t.Fatalf("got %+v", report)
	}
	if found := report.Findings[0]; len(found.Fields) != 1 || found.Fields[0].Path != "x" || !strings.Contains(strings.Join(found.Hints, ""), "clock") {
		t.Errorf("got %+v", found)
	}
}

func TestAClockThatFirstBitByChanceGetsItsFieldsFromARepeat(t *testing.T) {
	recording := (&simtest.Build{}).Record(t, simtest.Take{Steps: 4, ChecksumEvery: 1})
	// The copies come in this order: the player's, 2 fresh runs, one with pauses, three
	// times a plain one and 2 with pauses, one with pauses, and then plain and paused.
	var copies atomic.Int64
	create := func() sim.Target {
		switch copies.Add(1) {
		case 1, 2, 3, 5, 8, 11, 15:
			return (&simtest.Build{}).New()
		case 4:
			return (&simtest.Build{Glitch: simtest.Between(2, 999)}).New()
		}
		return (&simtest.Build{Glitch: simtest.Between(3, 999)}).New()
	}
	report := examine(t, recording, create, Settings{Only: []string{pace}, Repeat: 2})
	if !slices.Equal(causes(report), []Cause{WallClock}) {
		t.Fatalf("got %+v", report)
	}
	if found := report.Findings[0]; found.Step != 2 || len(found.Fields) != 1 || found.Fields[0].Path != "x" || *found.FieldsStep != 3 {
		t.Errorf("got %+v", found)
	}
}

func TestOneOddRunAmongThoseForStatesIsNondeterminism(t *testing.T) {
	recording := (&simtest.Build{}).Record(t, simtest.Take{Steps: 20, ChecksumEvery: 1})
	// The copies come in this order: the player's, 2 fresh runs, and 2 for states.
	for _, odd := range []int64{4, 5} {
		var copies atomic.Int64
		create := func() sim.Target {
			if copies.Add(1) == odd {
				return (&simtest.Build{Glitch: simtest.Between(7, 999)}).New()
			}
			return (&simtest.Build{}).New()
		}
		report := examine(t, recording, create, Settings{Only: []string{"states"}, Repeat: 2})
		if !slices.Equal(causes(report), []Cause{Nondeterministic}) || report.Findings[0].Step != 7 || *report.Findings[0].Fields[0].A != "7.5" {
			t.Errorf("got %+v", report)
		}
	}
}
