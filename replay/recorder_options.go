package replay

import (
	"cmp"
	"encoding/json"

	"github.com/replayd/replayd/sim"
)

// Never, as an interval in [RecorderOptions], switches something off.
const Never = -1

const defaultKeyframeEvery = 60

// RecorderOptions say what a [Recorder] records. The zero value is the usual
// choice. An interval N means the steps that are multiples of N.
type RecorderOptions struct {
	// FixedDeltaTime is the length of a step in seconds; 0 means 1/60. The target
	// is reset with it, the Seed and the Configuration.
	FixedDeltaTime float64
	Seed           sim.Seed
	Configuration  json.RawMessage
	// Metadata is any JSON for people.
	Metadata json.RawMessage

	// ChecksumEvery is the interval of checksums; 0 means 1. The first and the last
	// step have one even with [Never].
	ChecksumEvery int
	// KeyframeEvery is the interval of keyframes; 0 means 60, and [Never] none.
	KeyframeEvery int
	// StateEvery is the interval of states; 0 means none.
	StateEvery int
	// NoParts leaves out the parts that otherwise go with each checksum.
	NoParts bool
	// NoInitialSnapshot leaves out the snapshot of step 0. A replay then starts
	// from the target's Reset even with Attach.
	NoInitialSnapshot bool

	// Attach records from the state that the target is in, without resetting it.
	// FirstStep is then the step that it is at.
	Attach    bool
	FirstStep int

	// KeepSeconds is how much of the run stays in memory for [Recorder.Recording]:
	// a ring of at least that much simulated time, back to a keyframe, or with
	// [KeepAll] everything. 0 keeps nothing, or everything if there is no sink.
	KeepSeconds float64
}

// settled fills in the defaults and checks that the target can do what is asked.
// In the result, an interval that is off is 0.
func (o RecorderOptions) settled(can sim.Capabilities) (RecorderOptions, error) {
	if min(o.ChecksumEvery, o.KeyframeEvery, o.StateEvery) < Never {
		return o, argumentError("an interval is a number of steps, 0 for the default, or replay.Never")
	}
	o.ChecksumEvery = max(cmp.Or(o.ChecksumEvery, 1), 0)
	o.KeyframeEvery = max(cmp.Or(o.KeyframeEvery, defaultKeyframeEvery), 0)
	o.StateEvery = max(o.StateEvery, 0)
	o.NoParts = o.NoParts || !can.Parts
	if !can.Snapshots {
		o.KeyframeEvery, o.NoInitialSnapshot = 0, true
	}
	switch {
	case o.StateEvery > 0 && !can.State:
		return o, argumentError("StateEvery is set, but the target does not report its state")
	case o.FirstStep != 0 && !o.Attach:
		return o, argumentError("FirstStep is %d, but without Attach the target is reset to step 0", o.FirstStep)
	case o.FirstStep != 0 && o.NoInitialSnapshot:
		return o, argumentError("a recording that starts at step %d needs a snapshot of that step", o.FirstStep)
	case o.KeepSeconds > 0 && o.KeepSeconds < KeepAll && o.KeyframeEvery == 0:
		return o, argumentError("a recording of only the last %v seconds starts from a keyframe, "+
			"so it needs keyframes and a target that has snapshots", o.KeepSeconds)
	}
	return o, checkAmount("time to keep", o.KeepSeconds)
}

// facts are a set of the things that can be asked of a target about a step.
type facts uint8

const (
	factChecksum facts = 1 << iota
	factParts
	factSnapshot
	factState
)

func (o *RecorderOptions) checksumFacts() facts {
	if o.NoParts {
		return factChecksum
	}
	return factChecksum | factParts
}

// due returns what is recorded at a step after the first.
func (o *RecorderOptions) due(step int) (due facts) {
	if isMultiple(step, o.ChecksumEvery) {
		due = o.checksumFacts()
	}
	if isMultiple(step, o.KeyframeEvery) {
		due |= factSnapshot
	}
	if isMultiple(step, o.StateEvery) {
		due |= factState
	}
	return due
}

func (o *RecorderOptions) dueFirst() facts {
	due := o.due(o.FirstStep) | o.checksumFacts() | factSnapshot
	if o.NoInitialSnapshot {
		due &^= factSnapshot
	}
	return due
}

func isMultiple(step, interval int) bool {
	return interval > 0 && step%interval == 0
}
