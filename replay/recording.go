package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/replayd/replayd/sim"
)

// A Recording is a header, inputs, and optionally checksums, keyframes, states,
// frames and marks. It is immutable and safe for concurrent use; the slices that
// its methods return are shared and must not be changed. Make one with a
// [Builder], or read one with package format.
type Recording struct {
	header   Header
	lastStep int
	ended    bool

	inputs        []sim.Input
	checksums     Timeline
	initial       *blob
	keyframeSteps []int
	keyframes     []blob
	stateSteps    []int
	states        []blob
	frames        []Frame
	marks         []Mark
}

// A blob is a snapshot or a state. It holds its bytes, or knows how to fetch them.
type blob struct {
	data []byte
	load func() ([]byte, error)
}

func (s blob) bytes(what string, step int) ([]byte, error) {
	if s.load == nil {
		return s.data, nil
	}
	data, err := s.load()
	if err != nil {
		return nil, fmt.Errorf("reading the %s of step %d: %w", what, step, err)
	}
	return data, nil
}

// Header returns what the recording is of.
func (r *Recording) Header() Header { return r.header }

// FirstStep returns the step that the run starts at.
func (r *Recording) FirstStep() int { return r.header.FirstStep }

// LastStep returns the step that the run ends at.
func (r *Recording) LastStep() int { return r.lastStep }

// Ended is false for a recording that is still growing or was cut off.
func (r *Recording) Ended() bool { return r.ended }

// Checksums returns the recorded checksums.
func (r *Recording) Checksums() Timeline { return r.checksums }

// Inputs returns every input, in order. Any at or past the last step are kept
// but never applied.
func (r *Recording) Inputs() []sim.Input { return slices.Clip(r.inputs) }

// InputsBetween returns the inputs that a run from one step to another applies:
// those of steps from to to-1.
func (r *Recording) InputsBetween(from, to int) []sim.Input {
	byStep := func(input sim.Input, step int) int { return cmp.Compare(input.Step, step) }
	start, _ := slices.BinarySearchFunc(r.inputs, from, byStep)
	count, _ := slices.BinarySearchFunc(r.inputs[start:], to, byStep)
	return slices.Clip(r.inputs[start : start+count])
}

// HasInitialSnapshot is false for a run that starts from the target's Reset.
func (r *Recording) HasInitialSnapshot() bool { return r.initial != nil }

// InitialSnapshot returns the state that the run starts from.
func (r *Recording) InitialSnapshot() ([]byte, error) {
	if r.initial == nil {
		return nil, stateError("the recording has no initial snapshot")
	}
	return r.initial.bytes("snapshot", r.FirstStep())
}

// KeyframeSteps returns the steps that have a keyframe, rising. The initial
// snapshot is not a keyframe. Any past the last step are kept but never used.
func (r *Recording) KeyframeSteps() []int { return slices.Clip(r.keyframeSteps) }

// Keyframe returns the snapshot of one of the KeyframeSteps.
func (r *Recording) Keyframe(step int) ([]byte, error) {
	i, found := slices.BinarySearch(r.keyframeSteps, step)
	if !found {
		return nil, argumentError("there is no keyframe at step %d", step)
	}
	return r.keyframes[i].bytes("snapshot", step)
}

// StateSteps returns the steps that have a recorded state, rising.
func (r *Recording) StateSteps() []int { return slices.Clip(r.stateSteps) }

// State returns the state recorded at one of the StateSteps.
func (r *Recording) State(step int) (json.RawMessage, error) {
	i, found := slices.BinarySearch(r.stateSteps, step)
	if !found {
		return nil, argumentError("there is no recorded state at step %d", step)
	}
	state, err := r.states[i].bytes("state", step)
	if err == nil && r.states[i].load != nil && !json.Valid(state) {
		return nil, fmt.Errorf("the recorded state of step %d is not JSON", step)
	}
	return state, err
}

// Marks returns the marks, in order.
func (r *Recording) Marks() []Mark { return slices.Clip(r.marks) }

// RecordedFrames returns only the frames that were recorded, in order.
func (r *Recording) RecordedFrames() []Frame { return slices.Clip(r.frames) }

// FrameCount returns the number of frames. With none recorded, every step is a
// frame; steps after the last recorded frame make one more.
func (r *Recording) FrameCount() int {
	switch n := len(r.frames); {
	case n == 0:
		return r.lastStep - r.FirstStep()
	case r.frames[n-1].End < r.lastStep:
		return n + 1
	default:
		return n
	}
}

// Frame returns frame i, for i from 0 to FrameCount-1.
func (r *Recording) Frame(i int) Frame {
	switch {
	case len(r.frames) == 0:
		return Frame{End: r.FirstStep() + i + 1}
	case i == len(r.frames):
		return Frame{End: r.lastStep}
	default:
		return r.frames[i]
	}
}

// FramesCompleted returns how many frames end at or before a step.
func (r *Recording) FramesCompleted(step int) int {
	if step >= r.lastStep {
		return r.FrameCount()
	}
	if len(r.frames) == 0 {
		return max(step-r.FirstStep(), 0)
	}
	n, _ := slices.BinarySearchFunc(r.frames, step+1, func(f Frame, step int) int { return cmp.Compare(f.End, step) })
	return n
}
