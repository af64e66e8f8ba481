package replay_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim/arena"
)

const (
	killedPathVariable = "REPLAYD_TEST_RECORD_TO"
	stallStep          = 100
)

// Each subtest runs again as a child process, which plays until it is killed.
func TestKilledRecorderLeavesAFileThatVerifies(t *testing.T) {
	for _, format := range sinkFormats {
		for _, how := range []string{"running", "stalled"} {
			t.Run(format.name+"-"+how, func(t *testing.T) {
				if path := os.Getenv(killedPathVariable); path != "" {
					playUntilKilled(t, path, format.newSink, how == "stalled")
					return
				}
				t.Parallel()
				path := filepath.Join(t.TempDir(), "killed")
				read := func() (*replay.Recording, error) {
					file, err := os.Open(path)
					must(t, err)
					defer func() { _ = file.Close() }()
					recording, _, err := format.read(file)
					return recording, err
				}
				kill := startChild(t, path)
				for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
					if recording, err := read(); err != nil || recording.LastStep() >= stallStep {
						break
					}
				}
				kill()
				recording, err := read()
				if must(t, err); recording.Ended() || recording.LastStep() < stallStep {
					t.Fatalf("the file has %d steps, and ended is %v", recording.LastStep(), recording.Ended())
				}
				wantReplays(t, recording, arena.New())
			})
		}
	}
}

func startChild(t *testing.T, path string) (kill func()) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
	child.Env = append(os.Environ(), killedPathVariable+"="+path)
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	if line, err := bufio.NewReader(output).ReadString('\n'); line != "recording\n" {
		t.Fatalf("the child said %q: %v", line, err)
	}
	return func() {
		must(t, child.Process.Kill())
		_ = child.Wait() // It reports the kill.
	}
}

func playUntilKilled(t *testing.T, path string, newSink func(io.Writer) replay.Sink, stall bool) {
	file, err := os.Create(path)
	must(t, err)
	recorder := startRecorder(t, newSink(file), arena.New(), replay.RecorderOptions{Configuration: smallArena})
	fmt.Println("recording")
	inputs := arena.Autoplay(5, 2000)
	for {
		if !stall || recorder.CurrentStep() < stallStep {
			drive(t, recorder, inputs, recorder.CurrentStep()+1)
		}
		time.Sleep(2 * time.Millisecond)
	}
}
