// Package programs gives tests real programs to run: a counter target with
// faults, and the built replayd. It also checks what they print. Only tests import it.
package programs

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Patience is how long a test waits for what must happen, on a busy machine.
const Patience = 60 * time.Second

// Main is a TestMain that lets the test binary be the counter; see [CounterCommand].
func Main(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "counter" {
		os.Exit(Counter(os.Args[2:]))
	}
	// The race detector would keep every child for a second after its end.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	m.Run()
}

// CounterCommand returns the command of a counter, in a test that uses [Main].
func CounterCommand(flags ...string) []string {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return append([]string{self, "counter"}, flags...)
}

// Build compiles the Go program in a folder, and returns its path.
func Build(t testing.TB, dir, name string, env ...string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path := filepath.Join(t.TempDir(), name)
	command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, ".")
	command.Dir = dir
	command.Env = append(os.Environ(), env...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", dir, err, output)
	}
	return path
}

// Run runs a command in a folder with more in its environment, expects an exit status, and returns its stdout.
func Run(t testing.TB, dir string, env []string, status int, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), args[0], args[1:]...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), &stderr
	output, err := command.Output()
	if command.ProcessState.ExitCode() != status {
		t.Fatalf("%q: %v, want status %d\n%s%s", args, err, status, output, &stderr)
	}
	return output
}

// GoSettings returns the environment with which the go command keeps the user's caches and proxy
// when a test gives it another home. It leaves no telemetry there.
func GoSettings(t testing.TB) []string {
	t.Helper()
	var settings map[string]string
	printed := Run(t, "", nil, 0, "go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOENV")
	if err := json.Unmarshal(printed, &settings); err != nil {
		t.Fatal(err)
	}
	env := []string{"TEST_TELEMETRY_DIR=" + os.DevNull, "GOWORK=off", "GOSUMDB=off"}
	for name, value := range settings {
		env = append(env, name+"="+value)
	}
	return env
}

// UnderRace reports whether the race detector is on, which the heaviest tests skip.
func UnderRace() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Living returns the counters that were started with "--pids dir" and still
// run, and how many there ever were. Only on Linux does it see any as running.
func Living(dir string) (living []int, started int) {
	entries, _ := os.ReadDir(dir) // The first counter makes the folder.
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		// A zombie has ended: an orphan is not ours to reap.
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err == nil && !strings.Contains(string(stat), ") Z ") {
			living = append(living, pid)
		}
	}
	return living, len(entries)
}

// Steps returns how many steps the counters with "--pids dir --count-steps" have run in all.
func Steps(dir string) (steps int) {
	entries, _ := os.ReadDir(dir) // The first counter makes the folder.
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil {
			steps += int(info.Size())
		}
	}
	return steps
}
