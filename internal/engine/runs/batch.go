package runs

import (
	"time"

	"github.com/replayd/replayd/sim"
)

const (
	// batchTime is long enough to hide a round trip, and short enough for
	// progress and cancelling to feel immediate.
	batchTime = 40 * time.Millisecond
	// maxBatch bounds how far past its time a batch runs when steps suddenly get dear.
	maxBatch = 2048
)

// LongestBatch returns the most steps to put in one request.
//
// A game that keeps its own loop may wait for its next frame after each step. Earlier
// steps do not show that, since it does not wait while it catches up with its clock. So
// it gets only as many steps as would take a tenth of the timeout when played live.
func LongestBatch(can sim.Capabilities, setup sim.Setup, timeout time.Duration) int {
	if !can.SingleRun || timeout <= 0 {
		return maxBatch
	}
	steps := timeout.Seconds() / 10 / max(setup.FixedDeltaTime, 1.0/60)
	return int(min(max(steps, 1), maxBatch))
}

// sizeNextBatch goes by how long the last one took.
func (w *Walker) sizeNextBatch(count int, took time.Duration) {
	allowed := batchTime
	if w.source.Timeout > 0 {
		allowed = min(allowed, w.source.Timeout/20)
	}
	longest := LongestBatch(w.source.Capabilities, w.recording().Header().Setup(), w.source.Timeout)
	w.batchSize = max(min(StepsThatFit(allowed, count, took, w.batchSize), longest), 1)
}

// StepsThatFit returns how many steps should fit into some time, going by how long the last ones took.
// It rises only gradually from the last estimate, since one quick step says little about the next.
func StepsThatFit(allowed time.Duration, steps int, took time.Duration, lastEstimate int) int {
	fits := float64(steps) * float64(allowed) / float64(took+1)
	most := min(fits, float64(max(lastEstimate, 4*steps)))
	return max(int(most), 1)
}
