package host

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/dev/simtest/programs"
)

func TestADebuggeeRunsOneStepWithNoTimeout(t *testing.T) {
	t.Parallel()
	const timeout = 500 * time.Millisecond
	w := &workspace{T: t, dir: t.TempDir(), host: New(Options{Timeout: timeout})}
	defer w.host.Close()
	pids, gate := w.path("pids"), w.path("gate")
	if programs.Counter([]string{"--record", w.path("a.jsonl")}) != 0 {
		t.Fatal("recording failed")
	}
	// The gate stands for a breakpoint in step 41.
	w.write("gate", "")
	p := w.open("a.jsonl", OpenRequest{Command: programs.CounterCommand("--stall", "41", "--gate", gate, "--pids", pids)})
	d, err := p.PrepareDebuggee(t.Context(), DebugRequest{Step: new(41)}, Comparison{})
	w.must(err)
	_, err = os.Stat(filepath.Join(pids, strconv.Itoa(d.PID)))
	w.must(err)
	w.must(os.Remove(gate))
	w.must(os.Remove(gate + ".waiting"))
	// Saving a source file must not end the debugging.
	_, err = p.Restart(t.Context())
	w.must(err)

	var stepped Stepped
	done := make(chan struct{})
	go func() { stepped, err = p.StepDebuggee(t.Context(), d.PID); close(done) }()
	programs.Eventually(t, "the step has begun", func() bool { _, err := os.Stat(gate + ".waiting"); return err == nil })
	time.Sleep(2 * timeout)
	w.write("gate", "")
	if <-done; err != nil || stepped.Checksum != *stepped.Recorded || stepped.Checksum != *stepped.Straight {
		t.Fatalf("got %+v, %v", stepped, err)
	}
	if _, err := p.StepDebuggee(t.Context(), d.PID); err == nil || !strings.Contains(err.Error(), "has run its step") {
		t.Errorf("a second step gave %v", err)
	}
	p.Close()
	if living, _ := programs.Living(pids); slices.Contains(living, d.PID) {
		t.Errorf("process %d is left", d.PID)
	}
}
