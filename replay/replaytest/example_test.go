package replaytest_test

import (
	"testing"

	"github.com/replayd/replayd/replay/replaytest"
	"github.com/replayd/replayd/sim"
	"github.com/replayd/replayd/sim/arena"
)

// Each recording becomes a subtest, such as TestRecordings/boss/phase2.replay.
func ExampleRun() {
	testRecordings := func(t *testing.T) {
		replaytest.Run(t, "testdata/recordings", func() sim.Target { return arena.New() })
	}
	_ = testRecordings // In your package: func TestRecordings(t *testing.T).
}
