package replay_test

import (
	"math"
	"testing"

	"github.com/replayd/replayd/replay"
)

func TestThroughKeepsTheStepsUpToAnyStep(t *testing.T) {
	for _, steps := range [][]int{{3, 4, 5}, {3, 4, 9}} {
		var builder replay.TimelineBuilder
		for _, step := range steps {
			if err := builder.Add(step, 1); err != nil {
				t.Fatal(err)
			}
		}
		for step, want := range map[int]int{math.MinInt: 0, 2: 0, 4: 2, 9: 3, math.MaxInt: 3} {
			if got := builder.Timeline().Through(step).Len(); got != want {
				t.Errorf("%v through %d has %d steps, want %d", steps, step, got, want)
			}
		}
	}
}
