package c_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/replay/format/jsonl"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/process"
)

// With -Wmissing-prototypes, the header can export no function that its top does not declare.
var compilers = [][]string{{"gcc", "-std=c99", "-Wmissing-prototypes"}, {"g++", "-std=c++11", "-x", "c++"}}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// build compiles a source beside a copy of the header, strictly and with sanitizers.
func build(t *testing.T, compiler []string, source []byte) string {
	t.Helper()
	if _, err := exec.LookPath(compiler[0]); err != nil {
		simtest.Missing(t, compiler[0])
	}
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "replayd.h"), read(t, "replayd.h"), 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "main.c"), source, 0o644))
	flags := []string{"-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-ffp-contract=off", "-o", "main.exe", "main.c", "-lm"}
	if runtime.GOOS != "windows" { // MinGW has no sanitizers, and its isnan fails -Wconversion.
		flags = append(flags, "-Wconversion", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
	}
	command := exec.Command(compiler[0], slices.Concat(compiler[1:], flags)...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(dir, "main.exe")
}

// A program is a built executable and what it adds to the environment.
type program struct {
	path string
	env  []string
}

// run fails the test unless the program exits with 0, which a leak prevents.
func (p program) run(t *testing.T, stdin []byte, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.Command(p.path, args...)
	command.Dir, command.Env = filepath.Dir(p.path), append(os.Environ(), p.env...)
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return output
}

func (p program) launch(t *testing.T) *process.Child {
	t.Helper()
	child, err := process.Start(t.Context(), process.Command{Args: []string{p.path}, Env: p.env})
	check(t, err)
	t.Cleanup(func() { check(t, child.Close()) })
	return child
}

func (p program) start(t *testing.T) *process.Child {
	t.Helper()
	child := p.launch(t)
	check(t, child.Reset(sim.Setup{FixedDeltaTime: 0.5}))
	return child
}

// inLocale returns the program set to a locale that is built for the test.
func (p program) inLocale(t *testing.T, name string) program {
	t.Helper()
	dir := t.TempDir()
	source := filepath.Join(dir, "source")
	point := map[string]string{"comma": "<U002C>", "arabic": "<U066B>"}[name]
	check(t, os.WriteFile(source, []byte("LC_NUMERIC\ndecimal_point \""+point+"\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n"), 0o644))
	// It warns of the categories that are left out, and so exits with 1.
	output, err := exec.Command("localedef", "-c", "-f", "UTF-8", "-i", source, filepath.Join(dir, name)).CombinedOutput()
	if _, missing := os.Stat(filepath.Join(dir, name, "LC_NUMERIC")); missing != nil {
		t.Skipf("localedef cannot build a locale here: %v %s", err, output)
	}
	return program{p.path, []string{"LOCPATH=" + dir, "PROBE_LOCALE=" + name}}
}

func TestExamples(t *testing.T) {
	t.Parallel()
	wholeProgram := regexp.MustCompile("(?s)```c\r?\n(#define REPLAYD_IMPLEMENTATION.*?)```")
	readme := wholeProgram.FindAllSubmatch(read(t, "README.md"), 2)
	bounce := read(t, "../examples/bounce/c/bounce.c")
	for name, example := range map[string]struct {
		compiler []string
		source   []byte
	}{
		"README's session":   {compilers[0], readme[0][1]},
		"README's callbacks": {compilers[0], readme[1][1]},
		"bounce in C":        {compilers[0], bounce},
		"bounce in C++":      {compilers[1], bounce},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			game := program{path: build(t, example.compiler, example.source)}
			file := filepath.Join(t.TempDir(), "run.replay.jsonl")
			game.run(t, nil, "record", file)
			recording, _, err := jsonl.Read(bytes.NewReader(read(t, file)))
			check(t, err)
			child := game.launch(t)
			check(t, recording.Start(child))
			ran, err := child.RunBatch(sim.Batch{Count: 600, Inputs: recording.Inputs(), Checksums: true})
			check(t, err)
			for i, got := range ran.Checksums {
				if want, ok := recording.Checksums().At(i + 1); !ok || got != want {
					t.Fatalf("step %d replays as %v, but was recorded as %v", i+1, got, want)
				}
			}
		})
	}
}
