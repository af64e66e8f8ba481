package c_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// What the sessions of all SDKs share is tested in internal/dev/sdks.
func TestSession(t *testing.T) {
	t.Parallel()
	for _, compiler := range compilers {
		t.Run(compiler[0], func(t *testing.T) {
			t.Parallel()
			cases := program{path: build(t, compiler, read(t, "testdata/session/cases.c"))}
			t.Run("recording", func(t *testing.T) { testRecordingCases(t, cases) })
			t.Run("no memory", func(t *testing.T) { testNoMemory(t, cases) })
			t.Run("the end of a replay", func(t *testing.T) { testEndOfReplay(t, cases) })
			t.Run("a replay that fails", func(t *testing.T) { testFailedReplay(t, cases) })
			t.Run("decimal comma", func(t *testing.T) { testNoMemory(t, cases.inLocale(t, "comma")) })
		})
	}
}

// playCase returns what a case printed, and its recording.
func playCase(t *testing.T, cases program, name string) (printed, recording string) {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(cases.path, name)
	command.Dir, command.Env, command.Stderr = t.TempDir(), append(os.Environ(), cases.env...), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", name, err, output, &stderr)
	}
	text, err := os.ReadFile(filepath.Join(command.Dir, "run"))
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	return strings.TrimSpace(strings.ReplaceAll(string(output), "\r", "")), string(text)
}

func testRecordingCases(t *testing.T, cases program) {
	const notText = `the input "say" is not UTF-8 that ends in a NUL; pass it as bytes`
	ends := regexp.MustCompile(`(\d+),"end":true`)
	for name, want := range map[string]struct{ printed, endsAt string }{
		"with_no_session":       {},
		"steady":                {endsAt: "400"},
		"checksum_after_rewind": {endsAt: "0"},
		"exit_in_describe":      {endsAt: "1"},
		"exit_in_a_write":       {},
		"close_at_exit":         {endsAt: "1"},
		"close_in_describe":     {endsAt: "0"},
		"options_that_change":   {endsAt: "0"},
		"forked_child":          {endsAt: "1"},
		"step_in_describe":      {printed: "replayd_step was called from describe, save, load or draw"},
		"close_in_on_error":     {printed: "the name of an input is not UTF-8"},
		"text_in_latin1":        {printed: notText},
		"text_with_no_end":      {printed: notText},
	} {
		printed, recording := playCase(t, cases, name)
		var steps []string
		for _, match := range ends.FindAllStringSubmatch(recording, -1) {
			steps = append(steps, match[1])
		}
		if printed != want.printed || strings.Join(steps, " ") != want.endsAt {
			t.Errorf("%s printed %q and ends at %v; want %+v", name, printed, steps, want)
		}
		if recording != "" && !strings.Contains(recording, `"name":"cases"`) {
			t.Errorf("%s recorded %.100s", name, recording)
		}
	}
}

func testNoMemory(t *testing.T, cases program) {
	printed, recording := playCase(t, cases, "with_no_memory")
	failures := strings.Split(printed, "\n")
	if len(failures) < 40 || strings.Count(printed, "out of memory") != len(failures) {
		t.Errorf("the game was told:\n%s", printed)
	}
	for _, want := range []string{
		`{"step":2,"input":{"turn":4,"push":1.5,"fire":true,"say":"hi","pad":"AQI="}}`,
		`"state":{"half":0.5,"units":[{"id":0,"slot0":""},{"id":1,"slot1":"caf\u00e9"},`,
		`{"step":3,"end":true}`,
	} {
		if !strings.Contains(recording, want) {
			t.Errorf("the recording lacks %s:\n%s", want, recording)
		}
	}
}

func startUntidy(t *testing.T, cases program) *process.Child {
	t.Helper()
	child, err := process.Start(t.Context(), process.Command{Args: []string{cases.path, "untidy"}, Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { _ = child.Close() })
	check(t, child.Reset(sim.Setup{FixedDeltaTime: 0.5}))
	return child
}

func testEndOfReplay(t *testing.T, cases program) {
	const reset = `{"jsonrpc":"2.0","id":1,"method":"reset","params":{"fixedDeltaTime":0.5}}`
	const run = `{"jsonrpc":"2.0","id":2,"method":"run","params":{"from":0,"count":3}}`
	command := exec.Command(cases.path, "untidy")
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), process.TargetVariable+"=1")
	// The game must not be able to read the blank lines.
	command.Stdin = strings.NewReader(reset + "\n" + run + strings.Repeat("\n", 20_000))
	output, err := command.CombinedOutput()
	if err != nil || !strings.HasSuffix(string(output), `"id":2,"result":{"checksums":[]}}`+"\n") {
		t.Fatalf("%v\n%s", err, output)
	}
	files, err := filepath.Glob(filepath.Join(command.Dir, "*"))
	check(t, err)
	if len(files) != 1 || string(read(t, files[0])) != "logged" {
		t.Errorf("want only the game's log, flushed, but got %v", files)
	}
}

func testFailedReplay(t *testing.T, cases program) {
	for payload, want := range map[string]string{
		`{"say":"long"}`: `"say" of step 1 was recorded as "long", but the game wants a text of under 4 bytes`,
		`{"say":"bye"}`:  "status 3",
	} {
		child := startUntidy(t, cases)
		_, err := child.RunBatch(sim.Batch{Count: 3, Inputs: []sim.Input{{Step: 1, Payload: []byte(payload)}}})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, want %s", payload, err, want)
		}
	}
}
