package doctor

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // for the Go target, on a machine without zone files

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

const gameSteps = 40

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// nodeGame returns testdata/game.cjs with some faults.
func nodeGame(t *testing.T, flags string) targets.Spec {
	if _, err := exec.LookPath("node"); err != nil {
		simtest.Missing(t, "Node")
	}
	// Reading the source tells go test's cache that the result depends on it.
	_, err := os.ReadFile("testdata/game.cjs")
	must(t, err)
	return targets.Spec{Command: append([]string{"node", "game.cjs"}, strings.Fields(flags)...), Dir: "testdata"}
}

// A take says what a recording holds besides checksums.
type take struct {
	// startUnsaid leaves out that the run began at a reset.
	startUnsaid, states, noKeyframes bool
	// inputShift is added to the steps of the inputs in the file.
	inputShift int
}

func recordChild(t *testing.T, spec targets.Spec, take take) *replay.Recording {
	child, err := process.Start(t.Context(), spec.Process(time.Minute, nil))
	must(t, err)
	defer func() { must(t, child.Close()) }()
	header := replay.Header{Target: child.Info(), FixedDeltaTime: replay.DefaultFixedDeltaTime, Start: replay.StartReset}
	if take.startUnsaid {
		header.Start = ""
	}
	must(t, child.Reset(header.Setup()))
	var records []replay.Record
	var recordedInputs []sim.Input
	for step := 0; ; step++ {
		checksum, err := child.Checksum()
		must(t, err)
		records = append(records, replay.Record{Kind: replay.KindChecksum, Step: step, Checksum: checksum})
		if child.Capabilities().Snapshots && (step == 0 || step%15 == 0 && !take.noKeyframes) {
			snapshot, err := child.Snapshot()
			must(t, err)
			records = append(records, replay.Record{Kind: replay.KindSnapshot, Step: step, Data: snapshot})
		}
		if take.states {
			state, err := child.State()
			must(t, err)
			records = append(records, replay.Record{Kind: replay.KindState, Step: step, Data: state.(json.RawMessage)})
		}
		if step == gameSteps {
			break
		}
		batch := sim.Batch{From: step, Count: 1}
		if step%12 == 6 && child.Capabilities().Inputs {
			batch.Inputs = []sim.Input{{Step: step, Payload: []byte("100")}}
			recordedInputs = append(recordedInputs, sim.Input{Step: step + take.inputShift, Payload: []byte("100")})
		}
		_, err = child.RunBatch(batch)
		must(t, err)
	}
	records = append(records, replay.Record{Kind: replay.KindEnd, Step: gameSteps})
	recording, err := buildRecording(header, records, recordedInputs)
	must(t, err)
	return recording
}

func examineChild(t *testing.T, recording *replay.Recording, spec targets.Spec, settings Settings) (Report, error) {
	open := func(ctx context.Context, spec targets.Spec) (*targets.Source, error) {
		return targets.Open(ctx, spec, targets.Options{Timeout: time.Minute})
	}
	source, err := open(t.Context(), spec)
	must(t, err)
	defer source.Close()
	run := runs.New(recording, source, runs.Options{})
	defer run.Close()
	if settings.Budget == 0 {
		settings.Budget = 3600 // so that a busy machine covers as much as an idle one
	}
	side := compare.File{Name: "a", Recording: recording, Run: run}
	return Examine(t.Context(), Subject{File: side, Spec: spec, Open: open}, settings)
}

// An expectation is the one finding that a report must have.
type expectation struct {
	cause Cause
	step  int
	// field is the first field, and words are in the evidence, the meaning or the hints.
	field, words string
}

func (want expectation) check(t *testing.T, report Report) {
	t.Helper()
	if !slices.Equal(causes(report), []Cause{want.cause}) {
		t.Fatalf("want only %s, got %+v", want.cause, report)
	}
	got := report.Findings[0]
	text := strings.Join(append(got.Hints, got.Evidence, got.Meaning), " ")
	hasField := want.field == "" || len(got.Fields) > 0 && got.Fields[0].Path == want.field
	if got.Step != want.step || !hasField || !strings.Contains(text, want.words) {
		t.Errorf("want %+v, got %+v", want, got)
	}
}

func TestEachFaultOfAChildProcessGetsItsCause(t *testing.T) {
	unsaid := take{startUnsaid: true}
	const restores = "second-run keyframes snapshots rollbacks"
	for name, c := range map[string]struct {
		// live are the faults of the recorded game, and target those of the examined one.
		live, target string
		take         take
		// only keeps the test quick. It has the experiments that could claim the fault.
		only string
		want expectation
	}{
		"another build":   {"build=a", "build=b bug=9", take{}, "recording", expectation{BuildDiffers, 9, "", "Another build"}},
		"another version": {"", "version=2 bug=9", take{}, "recording", expectation{BuildDiffers, 9, "", `version "2"`}},
		"no build in the file": {"", "build=b bug=9", take{}, "recording",
			expectation{Unexplained, 9, "", "To tell them apart"}},
		"no build in the target": {"build=a", "bug=9", take{}, "recording",
			expectation{Unexplained, 9, "", "The target does not say"}},
		"a renderer that draws from the generator": {"build=a renderer", "build=a", take{}, "",
			expectation{UnrecordedChange, 25, "", "outside a step"}},

		"a keyed hasher": {"keyed-hasher", "keyed-hasher", take{}, "", expectation{UnstableChecksum, 0, "", "are equal"}},
		"a keyed hasher with no state": {"keyed-hasher", "keyed-hasher no-state", take{}, "",
			expectation{Nondeterministic, 0, "", ""}},
		"chance": {"", "chance=9 logs-time", take{}, "clock", expectation{Nondeterministic, 9, "position", ""}},
		"chance that the state shows later": {"", "hidden-chance=9", take{}, "clock",
			expectation{Nondeterministic, 9, "position", ""}},

		"Date.now":        {"clock=now", "clock=now logs-time", take{}, "", expectation{WallClock, 20, "position", ""}},
		"getMinutes":      {"clock=minute", "clock=minute", take{}, "", expectation{WallClock, 20, "position", ""}},
		"getFullYear":     {"clock=year", "clock=year", unsaid, "", expectation{WallClock, 20, "position", ""}},
		"performance.now": {"", "clock=elapsed", take{}, "", expectation{WallClock, 20, "position", ""}},
		"hrtime":          {"", "clock=hrtime", take{}, "", expectation{WallClock, 20, "position", ""}},

		"saved leftovers": {"leftover=9", "leftover=9", take{}, "second-run", expectation{LeftoverState, 9, "position", ""}},
		"saved leftovers, start unsaid": {"leftover=9", "leftover=9", unsaid, restores,
			expectation{LeftoverState, 9, "position", ""}},

		"a lost field that no checksum covers": {"loses=coins", "loses=coins", take{}, restores,
			expectation{IncompleteSnapshot, 15, "coins", "straight after the restore"}},
		"a lost field that matters later": {"loses=level level-matters", "loses=level level-matters", take{}, keyframes,
			expectation{IncompleteSnapshot, 0, "level", "leaves out"}},
		"a lossy snapshot of step 0": {"loses=level level-matters", "loses=level level-matters", unsaid, restores,
			expectation{IncompleteSnapshot, 0, "level", "leaves out"}},
		"a lossy snapshot of step 0, not asked for": {"loses=random", "loses=random", unsaid, "recording",
			expectation{IncompleteSnapshot, 0, "", "leaves out"}},
		"a lossy snapshot of step 0, against states": {"loses=level", "loses=level",
			take{startUnsaid: true, states: true}, "states", expectation{IncompleteSnapshot, 0, "level", ""}},
		"a lost field that only reset sets": {"loses=level", "loses=level", take{startUnsaid: true, noKeyframes: true},
			"snapshots", expectation{IncompleteSnapshot, 0, "level", ""}},
		"a restore that does not clear": {"uncleared", "uncleared", take{}, restores,
			expectation{IncompleteSnapshot, 24, "position", "fails to clear"}},

		"mended snapshots":            {"loses=coins", "", take{}, restores, expectation{StaleKeyframes, 15, "coins", "Record it again"}},
		"a mended snapshot of step 0": {"loses=random", "", unsaid, keyframes, expectation{StaleKeyframes, 0, "", `use "fromReset"`}},
		"another layout":              {"", "layout=2", take{}, keyframes, expectation{StaleKeyframes, 0, "", "unknown layout"}},
		"another layout, start unsaid": {"", "layout=2", unsaid, keyframes,
			expectation{StaleKeyframes, 0, "", "unknown layout"}},

		"early inputs, one of them run twice": {"", "self-push=7", take{inputShift: -2}, "input-shifts",
			expectation{InputShift, 5, "", "step 4 is left out, and every other is 2 steps later"}},
		"an input run twice": {"", "self-push=7", take{}, "input-shifts",
			expectation{Unexplained, 7, "", "step 6 is left out"}},
		"a recorded state": {"", "coin-bug=9", take{states: true}, "states", expectation{ChecksumBlindSpot, 9, "coins", ""}},
		"a checksum that became constant": {"", "constant", take{}, "recording",
			expectation{ChecksumBlindSpot, 1, "", "never changes"}},
		"a constant checksum": {"constant", "constant", take{}, "recording",
			expectation{ChecksumBlindSpot, 1, "", "never changes"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recording := recordChild(t, nodeGame(t, c.live), c.take)
			report, err := examineChild(t, recording, nodeGame(t, c.target), Settings{Only: strings.Fields(c.only)})
			must(t, err)
			c.want.check(t, report)
		})
	}
}

func TestOldKeyframesHideNoDivergence(t *testing.T) {
	for _, take := range []take{{}, {startUnsaid: true}} {
		recording := recordChild(t, nodeGame(t, "build=a"), take)
		report, err := examineChild(t, recording, nodeGame(t, "build=b layout=2 bug=35"), Settings{Only: []string{keyframes}})
		must(t, err)
		if !slices.Equal(causes(report), []Cause{StaleKeyframes, BuildDiffers}) || report.Findings[1].Step != 35 {
			t.Errorf("got %+v", report)
		}
	}
}

func TestASoundChildProcessGetsNoFinding(t *testing.T) {
	for i, take := range []take{{states: true}, {startUnsaid: true}} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			game := nodeGame(t, "logs-time")
			report, err := examineChild(t, recordChild(t, game, take), game, Settings{})
			must(t, err)
			for _, e := range report.Experiments {
				if e.Result != Passed && e.Name != "draw-calls" && e.Name != inputShifts {
					t.Errorf("got %+v and %+v", e, report.Findings)
				}
			}
		})
	}
}

func TestAShortBudgetHidesNoDivergenceAndClaimsNoCause(t *testing.T) {
	for flags, want := range map[string]expectation{
		"bug=35":            {Unexplained, 35, "", "the experiments ran out of time at step"},
		"bug=35 build=a":    {OutOfTime, 35, "", "This build made"},
		"chance=35 build=a": {Nondeterministic, 35, "position", ""},
	} {
		recording := recordChild(t, nodeGame(t, "build=a"), take{})
		report, err := examineChild(t, recording, nodeGame(t, flags), Settings{Budget: 1e-9})
		must(t, err)
		want.check(t, report)
	}
}

func TestAConstantChecksumWithNoStateIsNoCleanBillOfHealth(t *testing.T) {
	game := nodeGame(t, "constant no-state")
	report, err := examineChild(t, recordChild(t, game, take{}), game, Settings{Only: []string{recorded}})
	if err == nil || !strings.Contains(err.Error(), "never changes") {
		t.Errorf("got %v and %+v", err, report)
	}
}

// A clockReader is a target in Go, whose clock cannot be set. It reads that at step 20.
type clockReader struct {
	read        func() int64
	step, value int64
}

var goClocks = map[string]func() int64{
	"local-hour": func() int64 { return int64(time.Now().Hour()) },
	"unix-time":  func() int64 { return time.Now().UnixMicro() },
}

func (c *clockReader) Info() sim.Info      { return sim.Info{Name: "clock"} }
func (c *clockReader) State() (any, error) { return map[string]int64{"value": c.value}, nil }

func (c *clockReader) Checksum() (sim.Checksum, error) { return sim.Checksum(c.step + c.value), nil }

func (c *clockReader) Reset(sim.Setup) error {
	c.step, c.value = 0, 0
	return nil
}

func (c *clockReader) Step() error {
	c.step++
	if c.step == 20 {
		c.value = c.read()
	}
	return nil
}

func TestMain(m *testing.M) {
	read, isTarget := goClocks[os.Args[len(os.Args)-1]]
	if !isTarget {
		m.Run()
	} else if err := process.Serve(&clockReader{read: read}); err != nil {
		panic(err)
	}
}

func TestTheClockIsNamedOutsideNode(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	for name := range goClocks {
		t.Run(name, func(t *testing.T) {
			if name == "local-hour" && runtime.GOOS == "windows" {
				t.Skip("Go does not heed TZ on Windows")
			}
			game := targets.Spec{Command: []string{self, name}}
			report, err := examineChild(t, recordChild(t, game, take{}), game, Settings{Only: []string{clock}})
			must(t, err)
			expectation{WallClock, 20, "value", ""}.check(t, report)
		})
	}
}
