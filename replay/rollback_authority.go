package replay

import (
	"fmt"

	"github.com/replayd/replayd/sim"
)

// Accept takes an authoritative snapshot of a step, confirms that step, and runs the
// target back to the present with the inputs set since. Earlier steps leave the ring.
// A step that lies ahead becomes the present.
//
// A recording is inputs and what they lead to. If the snapshot's checksum is not the
// one that the inputs here led to, the recording ends at the last confirmed step with a
// mark that says why, and the error is [ErrRecordingStopped]. Set the true inputs
// first to avoid that.
func (r *Rollback) Accept(step int, snapshot []byte) error {
	if err := r.checkStep(step, maxStep); err != nil {
		return err
	}
	if r.recorder != nil && r.redoFrom < step {
		// If this fails, the snapshot is the way out, and counts as unexpected.
		_, _ = r.Resimulate()
	}
	predicted := step <= min(r.step, r.redoFrom)

	r.redoFrom = min(r.redoFrom, r.step) // The way back, if the snapshot is bad.
	if err := r.target.(sim.Snapshotter).Restore(step, snapshot); err != nil {
		_, _ = r.Resimulate()
		return fmt.Errorf("restoring the snapshot given for step %d: %w", step, err)
	}
	var truth observation
	if err := truth.take(r.target, step, r.wanted(step)&^factSnapshot); err != nil {
		return err
	}
	truth.snapshot = append([]byte(nil), snapshot...)

	if !predicted || truth.checksum != r.slots[step].checksum {
		r.stopRecording(fmt.Sprintf("the authoritative snapshot of step %d differs from the simulated state", step))
	}
	r.slot(step).observation = truth
	r.confirmed = max(r.confirmed, step)
	r.redoFrom = step
	recordErr := r.recordConfirmed()
	r.forgetBefore(step)
	r.step = max(r.step, step)
	if _, err := r.Resimulate(); err != nil {
		return err
	}
	return recordErr
}

// recordConfirmed gives the recorder the steps that have become final.
func (r *Rollback) recordConfirmed() error {
	recorder := r.recorder
	if recorder == nil || recorder.writer.closed {
		return nil
	}
	for r.stopped == nil && recorder.step < min(r.confirmed, r.step, r.redoFrom) {
		r.stopped = r.recordStep(recorder.step)
		if r.stopped == nil {
			recorder.step++
		}
	}
	return r.stopped
}

// recordStep writes a step's inputs and what they led to.
func (r *Rollback) recordStep(step int) error {
	writer := r.recorder.writer
	for _, inputs := range r.slots[step].inputs {
		for _, payload := range inputs.payloads {
			if err := writer.Input(step, payload); err != nil {
				return err
			}
		}
	}
	return r.slots[step+1].write(writer, step+1, r.recorder.options.due(step+1))
}

// finishRecording writes the checksum of the last confirmed step.
func (r *Rollback) finishRecording() error {
	if r.stopped != nil {
		return r.stopped
	}
	step := r.recorder.step
	return r.recorder.writer.Checksum(step, r.slots[step].checksum)
}

func (r *Rollback) stopRecording(reason string) {
	if r.recorder == nil || r.recorder.writer.closed || r.stopped != nil {
		return
	}
	// Close reports a failure to write either.
	_ = r.finishRecording()
	_ = r.recorder.Mark("recording stopped: " + reason)
	r.stopped = fmt.Errorf("%w at step %d: %s", ErrRecordingStopped, r.recorder.step, reason)
}
