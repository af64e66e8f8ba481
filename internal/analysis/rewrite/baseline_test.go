package rewrite

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// runOn allows one copy at a time, so that holding two would hang.
func runOn(t *testing.T, build *simtest.Build, recording *replay.Recording) *runs.Run {
	run := runs.New(recording, sourceOf(t, build, 1), runs.Options{})
	t.Cleanup(run.Close)
	return run
}

func tempSpool(t *testing.T) *spool {
	spool := must(newSpool(filepath.Join(t.TempDir(), "out.replay")))
	t.Cleanup(spool.Discard)
	return spool
}

func spell(recording *replay.Recording) (lines []string) {
	for record, err := range recording.Records() {
		record = must(record, err)
		lines = append(lines, fmt.Sprintf("%d %d %v %v %s", record.Kind, record.Step, record.Checksum, record.Parts, record.Data))
	}
	return append(lines, fmt.Sprint(recording.Header()))
}

func TestABaselineIsWhatTheNewBuildWouldHaveRecorded(t *testing.T) {
	for _, take := range []simtest.Take{
		{Steps: 100, ChecksumEvery: 1, Inputs: map[int]uint64{0: 3, 40: 9}},
		{Steps: 100, ChecksumEvery: 7, ChecksumOffset: 3, KeyframeEvery: 25, StateEvery: 10, Seed: 5},
		{Steps: 100, FinalOnly: true, KeyframeEvery: 33},
	} {
		old, changed := (&simtest.Build{Version: "1"}).Record(t, take), &simtest.Build{Version: "2", Glitch: simtest.Between(20, 200)}
		got := must(newBaseline(t.Context(), runOn(t, changed, old), old, tempSpool(t)))
		if diff := cmp.Diff(spell(changed.Record(t, take)), spell(got)); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", take, diff)
		}
	}
}

func TestNoBaselineComesFromAnUnsoundTarget(t *testing.T) {
	old := new(simtest.Build).Record(t, simtest.Take{Steps: 100, ChecksumEvery: 50, KeyframeEvery: 30, StateEvery: 45})
	for want, build := range map[string]*simtest.Build{
		"not deterministic: two fresh runs of the same recording differ at step 7": {RandomFrom: 7},
		"from step 98 to 99": {CrashAt: 99},
		", from step 50":     {SnapshotDisturbs: true},
		", from step 1":      {StateDisturbs: true},
		"it has keyframes":   {NoSnapshots: true},
		"it has states":      {NoState: true},
	} {
		if _, err := newBaseline(t.Context(), runOn(t, build, old), old, tempSpool(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
