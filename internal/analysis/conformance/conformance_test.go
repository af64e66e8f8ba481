package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/analysis/conformance"
	"github.com/replayd/replayd/internal/dev/simtest/programs"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format/jsonl"
	"github.com/replayd/replayd/sim/arena"
	"github.com/replayd/replayd/sim/process"
)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "arena" {
		m.Run()
	} else if err := process.Serve(arena.New()); err != nil {
		panic(err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A toy is the path of the built testdata/toy.
type toy string

func buildToy(t *testing.T) toy {
	// Reading the source tells go test's cache that the result depends on it.
	_, err := os.ReadFile("testdata/toy/main.go")
	check(t, err)
	return toy(programs.Build(t, "testdata/toy", "toy"))
}

func (path toy) with(quirk string) process.Command {
	command := process.Command{Args: []string{string(path), quirk}, Timeout: time.Minute}
	if strings.HasPrefix(quirk, "no-flush") || quirk == "never-exits" || quirk == "slow" {
		command.Timeout = time.Second
	}
	return command
}

func (path toy) singleRun(quirk string) process.Command {
	command := path.with(quirk)
	command.Args = append(command.Args, "single-run")
	return command
}

// toyRecording is 12 steps of the sound toy, with three inputs.
func toyRecording(t *testing.T) *replay.Recording {
	text := `{"replay":1,"seed":7,"configuration":{"level":1}}` + "\n"
	var value, random uint64 = 0, 7
	for step := range 13 {
		text += fmt.Sprintf(`{"step":%d,"checksum":"%x"}`+"\n", step, value)
		if step%4 == 1 {
			text += fmt.Sprintf(`{"step":%d,"input":3}`+"\n", step)
			value = value*17 + 3
		}
		random = random*6364136223846793005 + 1
		value = value*31 + random
	}
	recording, _, err := jsonl.Read(strings.NewReader(text + `{"step":12,"end":true}` + "\n"))
	check(t, err)
	return recording
}

// remarks lists the checks at fault, and with a ? those that warn.
func remarks(t *testing.T, report conformance.Report) (names, details string) {
	for _, result := range report.Checks {
		if mark, remarked := map[conformance.Status]string{conformance.Fault: "", conformance.Warning: "?"}[result.Status]; remarked {
			names += " " + result.Check + mark
			details += result.Detail + " " + result.Mend + "\n"
			if result.Mend == "" {
				t.Errorf("%s does not say how to mend it", result.Check)
			}
		}
	}
	return strings.TrimSpace(names), details
}

func TestEachQuirkIsBlamedOnItsOwnCheck(t *testing.T) {
	t.Parallel()
	toy := buildToy(t)
	const idle, recorded = false, true
	for _, c := range []struct {
		quirk       string
		recording   bool
		want, words string
	}{
		// Sound targets.
		{"sound", idle, "", ""},
		{"bare", recorded, "", ""},
		{"chatty", recorded, "", ""},
		{"upper-case", recorded, "", ""},
		{"seed-odd", recorded, "", ""},
		{"seed-low-bits", recorded, "", ""},
		{"needs-level", recorded, "", ""},
		{"slow", recorded, "", ""},
		{"at-rest", idle, "checksum-moves? seed?", "at rest"},
		{"game-over", idle, "run?", "only to step 10"},
		{"other-build", recorded, "recording?", "at step 10"},
		{"seed-ignored", recorded, "seed?", "all begin the same run"},
		{"seed-small", recorded, "seed?", "a seed has 32 bits"},

		{"no-flush", idle, "initialize", "only once stdin is closed"},
		{"no-flush-in-draw", recorded, "draw", "flush stdout"},
		{"exits-at-once", idle, "initialize", "usage: toy LEVEL"},
		{"numeric-version", idle, "initialize", "version must be a string"},
		{"refuses-initialize", idle, "initialize", "not written yet"},
		{"refuses-reset", recorded, "reset", "not written yet"},
		{"numeric-checksum", idle, "checksum run", "string of hex digits"},
		{"signed-checksum", idle, "checksum run", "no sign"},
		{"hasher-not-reset", recorded, "checksum no-checksums", "fresh hasher"},
		{"extra-checksum", idle, "run", "which is 1, but has 2"},
		{"off-by-one", recorded, "run-checksums no-checksums?", "off by one"},
		{"constant-checksum", idle, "checksum-moves seed?", "while value changes"},
		{"constant-checksum", recorded, "inputs? checksum-moves seed?", "the recording's changes"},
		{"once-a-request", recorded, "batch", "one step in each, at step 2"},
		{"idle-without-checksums", recorded, "no-checksums", "the run differs"},
		{"always-checksums", recorded, "no-checksums?", "although"},
		{"zero-is-one", recorded, "count-zero", "runs nothing"},
		{"inputs-ignored", recorded, "inputs", "ignored"},
		{"inputs-at-start", recorded, "inputs", "other steps"},
		{"inputs-relative", recorded, "inputs", "other steps"},
		{"inputs-early", recorded, "inputs", "other steps"},
		{"inputs-after-step", recorded, "inputs", "a step late"},
		{"inputs-late", recorded, "inputs", "a step late"},
		{"unseeded", recorded, "fresh-run", "differ by step 1"},
		{"reset-leaves", recorded, "second-reset", "second run in one process"},
		{"counter-survives", idle, "second-reset", "at step 120"},
		{"resets-once", recorded, "second-reset", "declare singleRun"},
		{"draw-after-snapshot", recorded, "fresh-run", "two kinds of request"},
		{"seed-rounded", recorded, "seed", "never through a float"},
		{"refuses-snapshot", recorded, "snapshot", "stop declaring"},
		{"refuses-restore", recorded, "restore", "stop declaring"},
		{"refuses-state", recorded, "state", "stop declaring"},
		{"refuses-draw", recorded, "draw", "stop declaring"},
		{"state-exact", idle, "", ""},
		{"state-rounded", idle, "state?", "no float in value has more than 14 digits"},
		{"url-base64", recorded, "snapshot", "base64"},
		{"snapshot-disturbs", recorded, "snapshot", "calling snapshot changes the run"},
		{"snapshot-is-a-handle", recorded, "restore", "in a fresh process, the snapshot of step 3 restores to the checksum"},
		{"restore-forgets", recorded, "restore", "right checksum, but the run from it differs at step 4"},
		{"state-nan", recorded, "state", "not JSON"},
		{"state-unwrapped", recorded, "state", `has no "state"`},
		{"state-text", recorded, "state? draw?", "no fields"},
		{"state-counts-on", recorded, "state?", "differs in nextId at step 12"},
		{"state-unsaved", recorded, "state?", "not to the same swings"},
		{"state-disturbs", recorded, "state", "calling state changes the run"},
		{"draw-disturbs", recorded, "draw", "calling draw changes the run"},
		{"shape-no-kind", recorded, "draw", "has no kind"},
		{"shape-odd", recorded, "draw", "3 numbers"},
		{"shape-pairs", recorded, "draw", "shapes/0/points/0"},
		{"shape-color", recorded, "draw", "#rrggbb"},
		{"shape-unknown", recorded, "draw?", "viewers skip"},
		{"shape-no-size", recorded, "draw?", `"radius"`},
		{"shape-stranger", recorded, "draw?", "no path in the state"},
		{"no-bulk-parts", recorded, "parts", "run gives none"},
		{"dies-of-unknown", recorded, "unknown-method", "it exited"},
		{"accepts-unknown", recorded, "unknown-method?", "as if it had worked"},
		{"never-exits", recorded, "exit", "after stdin was closed"},
	} {
		t.Run(c.quirk, func(t *testing.T) {
			t.Parallel()
			options := conformance.Options{Command: toy.with(c.quirk)}
			if c.recording {
				options.Recording = toyRecording(t)
			}
			report, err := conformance.Check(t.Context(), options)
			check(t, err)
			if got, details := remarks(t, report); got != c.want || !strings.Contains(details, c.words) {
				t.Errorf("got %q, want %q with %q:\n%s", got, c.want, c.words, details)
			}

			needsSecondReset := c.want == "second-reset" || strings.HasPrefix(c.want, "seed") || c.quirk == "state-counts-on"
			if needsSecondReset || options.Command.Timeout < time.Minute {
				return
			}
			options.Command = toy.singleRun(c.quirk)
			report, err = conformance.Check(t.Context(), options)
			check(t, err)
			if got, details := remarks(t, report); got != strings.TrimSuffix(c.want, " seed?") {
				t.Errorf("as a single run, got %q, want %q:\n%s", got, c.want, details)
			}
		})
	}
}

func TestASoundTargetSkipsNothing(t *testing.T) {
	report, err := conformance.Check(t.Context(), conformance.Options{Command: buildToy(t).with("sound"), Recording: toyRecording(t)})
	check(t, err)
	if report.Count(conformance.OK) != len(report.Checks) || len(report.Checks) == 0 {
		t.Errorf("%+v", report.Checks)
	}
}

func TestWhatCannotBeCheckedIsNoFault(t *testing.T) {
	missing := process.Command{Args: []string{"./no-such-program"}, Timeout: time.Minute}
	for words, command := range map[string]process.Command{"no-such-program": missing, "name a recording": buildToy(t).with("needs-level")} {
		if _, err := conformance.Check(t.Context(), conformance.Options{Command: command}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
}

func TestCancellingIsNoFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	command := buildToy(t).with("chatty")
	command.Log = func(string) { cancel() }
	if _, err := conformance.Check(ctx, conformance.Options{Command: command}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
