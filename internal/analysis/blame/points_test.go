package blame_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/analysis/blame"
	"github.com/replayd/replayd/internal/analysis/doctor"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

// A pointsGame is a game from testdata, built, and a folder to run it in.
type pointsGame struct{ replayd, game, dir string }

func newPointsGame(t *testing.T, folder string) pointsGame {
	t.Helper()
	if programs.UnderRace() {
		t.Skip("it runs in other processes, which the race detector does not see")
	}
	return pointsGame{
		replayd: programs.Build(t, simtest.Root(t, "cmd", "replayd"), "replayd"),
		game:    programs.Build(t, filepath.Join("testdata", folder), "game"),
		dir:     t.TempDir(),
	}
}

func (p pointsGame) run(t *testing.T, status int, env []string, args ...string) []byte {
	t.Helper()
	return programs.Run(t, p.dir, env, status, args...)
}

func (p pointsGame) blame(t *testing.T, status int, args ...string) (result blame.Result) {
	t.Helper()
	output := p.run(t, status, nil, slices.Concat([]string{p.replayd, "blame", "--json"}, args)...)
	if err := json.Unmarshal(output, &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func (p pointsGame) with(fault string) string { return fmt.Sprintf("'%s' -fault=%s", p.game, fault) }

func (p pointsGame) record(t *testing.T, fault string) string {
	path := filepath.Join(t.TempDir(), fault+".replay.jsonl")
	p.run(t, 0, nil, p.game, "-fault="+fault, "-record", path)
	return path
}

// wantPointsOrigin holds an origin against the line that has a fault's name in its comment. A step of 0 is any.
func wantPointsOrigin(t *testing.T, got *blame.Origin, fault string, step int, confirmed bool) {
	t.Helper()
	source, err := os.ReadFile("testdata/points/main.go")
	if err != nil {
		t.Fatal(err)
	}
	line := 1 + slices.IndexFunc(strings.Split(string(source), "\n"), func(line string) bool { return strings.HasSuffix(line, " // "+fault) })
	if got == nil || got.Line != line || !strings.HasSuffix(got.File, "points/main.go") || step > 0 && got.Step != step || got.Confirmed != confirmed {
		t.Errorf("want line %d at step %d, confirmed %v; got %+v", line, step, confirmed, got)
	}
}

func wantNoPointsOrigin(t *testing.T, got blame.Result, code note.Code) {
	t.Helper()
	if got.Origin != nil || !slices.ContainsFunc(got.Details, func(n note.Note) bool { return n.Code == code }) {
		t.Errorf("want no line and the note %s; got %+v and %q", code, got.Origin, got.Notes)
	}
}

func TestTracePoints(t *testing.T) {
	p := newPointsGame(t, "points")
	sound := p.record(t, "none")

	for _, c := range []struct {
		fault       string
		step        int
		hasNewValue bool
	}{
		{"extra-draw", 41, false}, {"missing-draw", 41, false}, {"same-function", 41, false}, {"rounding", 41, true}, {"timer", 11, true},
	} {
		t.Run(c.fault, func(t *testing.T) {
			t.Parallel()
			twoBuilds := p.blame(t, 1, sound, "--target", p.with("none"), "--against", p.with(c.fault))
			wantPointsOrigin(t, twoBuilds.Origin, c.fault, c.step, c.hasNewValue)
			wantPointsOrigin(t, p.blame(t, 1, sound, "--target", p.with(c.fault)).Origin, c.fault, c.step, c.hasNewValue)

			faulty := p.record(t, c.fault)
			p.run(t, 0, nil, p.replayd, "convert", faulty, faulty+".replay")
			wantPointsOrigin(t, p.blame(t, 1, sound, faulty+".replay").Origin, c.fault, c.step, false)
		})
	}

	t.Run("not deterministic", func(t *testing.T) {
		t.Parallel()
		wantPointsOrigin(t, p.blame(t, 1, sound, "--target", p.with("unseeded")).Origin, "unseeded", 41, true)
		wantPointsOrigin(t, p.blame(t, 1, sound, "--target", p.with("coin")).Origin, "coin", 0, true)
	})

	t.Run("no line", func(t *testing.T) {
		t.Parallel()
		if got := p.blame(t, 0, sound, "--target", p.with("none"), "--against", p.with("other")); got.Origin != nil {
			t.Errorf("a sound pair got %+v", got.Origin)
		}
		wantNoPointsOrigin(t, p.blame(t, 1, sound, "--target", p.with("none"), "--against", p.with("untraced")), "tracesAgree")
		wantNoPointsOrigin(t, p.blame(t, 1, sound, p.record(t, "untraced")), "tracesAgree")

		busy := filepath.Join(t.TempDir(), "busy.replay.jsonl")
		p.run(t, 0, nil, p.game, "-busy", "-record", busy)
		wantNoPointsOrigin(t, p.blame(t, 1, busy, "--target", p.with("rounding")+" -busy"), "traceTooLong")

		bare := filepath.Join(t.TempDir(), "bare.replay")
		p.run(t, 0, nil, p.replayd, "convert", sound, bare, "--drop-states")
		wantNoPointsOrigin(t, p.blame(t, 1, bare, "--target", p.with("rounding")), "noTrace")

		config := filepath.Join(t.TempDir(), "replayd.json")
		target := fmt.Sprintf(`{"targets":[{"name":"points","command":[%q,"-fault=rounding"],"trace":{"command":[%[1]q]}}]}`, p.game)
		if err := os.WriteFile(config, []byte(target), 0o666); err != nil {
			t.Fatal(err)
		}
		wantNoPointsOrigin(t, p.blame(t, 1, sound, "--config", config, "--against", p.with("none")), "traceChangesRun")

		output := p.run(t, 1, []string{"REPLAYD_MAX_TRACE_EVENTS=5"}, p.replayd, "blame", sound, "--target", p.with("rounding"))
		if !bytes.Contains(output, []byte("REPLAYD_MAX_TRACE_EVENTS")) {
			t.Errorf("past the limit it says %s", output)
		}
	})

	for fault, cause := range map[string]doctor.Cause{"unseeded": doctor.Nondeterministic, "leftover": doctor.LeftoverState, "clock": doctor.WallClock} {
		t.Run("doctor "+fault, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "run.replay")
			target := p.with(fault) + " -callbacks"
			p.run(t, 0, nil, p.replayd, "record", "--steps", "60", "--target", target, "-o", path)
			var report doctor.Report
			output := p.run(t, 1, nil, p.replayd, "doctor", path, "--target", target, "--only", "second-run,clock", "--budget", "10m", "--json")
			if err := json.Unmarshal(output, &report); err != nil || len(report.Findings) != 1 || report.Findings[0].Cause != cause {
				t.Fatalf("%v: %s", err, output)
			}
			wantPointsOrigin(t, report.Findings[0].Origin, fault, 41, true)
		})
	}

	t.Run("far into a run", func(t *testing.T) {
		t.Parallel()
		path := filepath.Join(t.TempDir(), "arena.replay")
		p.run(t, 0, nil, p.replayd, "record", "--steps", "1600", "--target", "replayd arena", "-o", path)
		got := p.blame(t, 1, path, "--against", "replayd arena --fault fma@1500")
		if got.Origin == nil || !got.Origin.Confirmed || !strings.Contains(got.Origin.Source, "fused(") || got.Origin.Step != *got.Step {
			t.Errorf("got %+v and %q", got.Origin, got.Notes)
		}
	})
}
