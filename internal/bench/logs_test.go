//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/replayd/replayd/internal/simtest"
)

const logSteps = 1_000_000

// BenchmarkLogs sets "replayd bisect" beside diff, on two logs of a million
// lines. Both run as processes, in turns. A late divergence is diff's best case,
// since it skips what the files start with alike.
func BenchmarkLogs(b *testing.B) {
	if _, err := exec.LookPath("diff"); err != nil {
		b.Skip("needs diff")
	}
	program := filepath.Join(b.TempDir(), "replayd")
	if out, err := exec.Command("go", "build", "-o", program, simtest.Root(b, "cmd", "replayd")).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, shape := range []struct {
		name, header, line string
		options            []string
	}{
		{"csv", "tick,checksum\n", "%d,%016x\n", nil},
		{"jsonl", "", `{"tick":%d,"hash":%d}` + "\n", nil},
		{"text", "", "12:00:00.000 [sync] frame=%d crc=%016x\n", nil},
		{"pattern", "", "sync: %d; %016x\n", []string{"--log-pattern", `sync: (?P<step>\d+); (?P<checksum>\w+)`}},
	} {
		for _, divergesAt := range []int{500_000, 999_000} {
			b.Run(fmt.Sprintf("%s/at-%d", shape.name, divergesAt), func(b *testing.B) {
				logs := []string{writeLog(b, shape.header, shape.line, logSteps), writeLog(b, shape.header, shape.line, divergesAt)}
				var ours, diffs cost
				for b.Loop() {
					diffs.add(b, "", "diff", logs...)
					ours.add(b, fmt.Sprint("Diverged at step ", divergesAt), program, append(append([]string{"bisect"}, logs...), shape.options...)...)
				}
				b.ReportMetric(float64(ours.time)/float64(b.N), "ns/op")
				b.ReportMetric(float64(ours.time)/float64(diffs.time), "x-diff")
				b.ReportMetric(float64(ours.cpu)/float64(diffs.cpu), "cpu-x-diff")
				b.ReportMetric(float64(ours.cpu)/float64(b.N), "cpu-ns/op")
				b.ReportMetric(float64(ours.peak)/(2*logSteps), "peak-B/step")
				b.ReportMetric(float64(diffs.peak)/(2*logSteps), "diff-peak-B/step")
			})
		}
	}
}

// A cost is the total time of some runs, and the most memory that one took.
type cost struct {
	time, cpu time.Duration
	peak      int64
}

func (c *cost) add(b *testing.B, want, program string, args ...string) {
	var out strings.Builder
	command, start := exec.Command(program, args...), time.Now()
	if want != "" {
		command.Stdout = &out
	}
	err := command.Run()
	c.time += time.Since(start)
	if command.ProcessState == nil || command.ProcessState.ExitCode() != 1 || !strings.Contains(out.String(), want) {
		b.Fatalf("%s: %v: %.200s", program, err, &out)
	}
	c.cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	c.peak = max(c.peak, int64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10)
}

func writeLog(b *testing.B, header, line string, divergesAt int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "game.log"))
	if err != nil {
		b.Fatal(err)
	}
	// A bufio.Writer keeps its first error for Flush.
	out, random := bufio.NewWriter(file), rand.NewPCG(1, 2)
	_, _ = out.WriteString(header)
	for step := range logSteps {
		checksum := random.Uint64()
		if step >= divergesAt {
			checksum ^= 1
		}
		_, _ = fmt.Fprintf(out, line, step, checksum)
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	if err := file.Close(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}
