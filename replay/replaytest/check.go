package replaytest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/base/statejson"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/sim"
)

const shownFields = 10

// A run is a recording on a target, at a step.
type run struct {
	recording *replay.Recording
	newTarget func() sim.Target
	target    sim.Target
	step      int
}

func check(ctx context.Context, path string, newTarget func() sim.Target, log func(...any)) error {
	file, err := format.ReadFile(path)
	if err != nil {
		return err
	}
	for _, warning := range file.Warnings {
		log("warning:", warning)
	}
	r := run{recording: file.Recording, newTarget: newTarget, step: file.Recording.FirstStep()}
	if err := file.CheckWhole(ctx); err != nil {
		return err
	}
	r.target = newTarget()
	defer closeTarget(r.target)
	if err := r.guarded(r.compareSteps); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func closeTarget(target sim.Target) {
	if closer, ok := target.(io.Closer); ok {
		_ = closer.Close() // Its answers are in.
	}
}

// guarded keeps a panic from ending the other recordings' tests.
func (r *run) guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the target panicked at step %d: %v\n%s", r.step, cause, debug.Stack())
		}
	}()
	return work()
}

// runTo runs one step at a time, so that a panic has its step.
func (r *run) runTo(step int) error {
	for ; r.step < step; r.step++ {
		batch := sim.Batch{From: r.step, Count: 1, Inputs: r.recording.InputsBetween(r.step, r.step+1)}
		if _, err := sim.Run(r.target, batch); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) checksumAt(step int) (sim.Checksum, error) {
	if err := r.runTo(step); err != nil {
		return 0, err
	}
	checksum, err := r.target.Checksum()
	if err != nil {
		return 0, fmt.Errorf("checksum of step %d: %w", step, err)
	}
	return checksum, nil
}

// explain says what differs: at the step that has diverged, or at the next one with a recorded state.
func (r *run) explain() string {
	var text strings.Builder
	err := r.guarded(func() error {
		if parts := r.differingParts(); len(parts) > 0 {
			fmt.Fprintf(&text, "\nparts that differ: %s", strings.Join(parts, ", "))
		}
		fields, from, err := r.differingFields()
		if err != nil {
			return err
		}
		fmt.Fprintf(&text, "\nfields that differ at step %d, against the recording's %s, likeliest origin first:",
			r.step, from)
		for _, field := range fields[:min(len(fields), shownFields)] {
			fmt.Fprintf(&text, "\n  %s is %s, and was %s", field.Path, brief(field.B), brief(field.A))
		}
		if more := len(fields) - shownFields; more > 0 {
			fmt.Fprintf(&text, "\n  and %d more", more)
		}
		return nil
	})
	if err != nil {
		fmt.Fprintf(&text, "\nno fields can be named: %v", err)
	}
	return text.String()
}

func brief(value *string) string {
	if value == nil {
		return "absent"
	}
	return plain.Cut(*value, 79)
}

func (r *run) differingParts() []string {
	recorded := r.recording.Checksums().PartsAt(r.step)
	if recorded == nil || !sim.CapabilitiesOf(r.target).Parts {
		return nil
	}
	parts, _ := r.target.(sim.PartReporter).Parts() // With an error there are none to name.
	return slices.DeleteFunc(slices.Sorted(maps.Keys(recorded)), func(name string) bool {
		got, has := parts[name]
		return !has || got == recorded[name]
	})
}

// differingFields runs on to the next step of which the recording has a state or a keyframe.
func (r *run) differingFields() (fields []diverge.Field, from string, err error) {
	can := sim.CapabilitiesOf(r.target)
	if !can.State {
		return nil, "", errors.New("the target does not report its state; implement sim.StateReporter")
	}
	next := func(steps []int) int {
		if i, _ := slices.BinarySearch(steps, r.step); i < len(steps) {
			return steps[i]
		}
		return r.recording.LastStep() + 1
	}
	step, from, recordedState := next(r.recording.StateSteps()), "state", r.recording.State
	if keyframe := next(r.recording.KeyframeSteps()); can.Snapshots && keyframe < step {
		step, from, recordedState = keyframe, "keyframe", r.restoredState
	}
	if step > r.recording.LastStep() {
		return nil, "", errors.New(
			"the recording has no state from there on, and no keyframe that the target can restore")
	}
	if _, err := r.checksumAt(step); err != nil {
		return nil, "", err
	}
	fields, err = r.fieldsAgainst(recordedState)
	if err == nil && len(fields) == 0 {
		err = fmt.Errorf("the states of step %d are the same", step)
	}
	return fields, from, err
}

// fieldsAgainst returns the fields in which the target differs from a state of its step.
func (r *run) fieldsAgainst(stateAt func(step int) (json.RawMessage, error)) ([]diverge.Field, error) {
	got, err := stateOf(r.target)
	if err != nil {
		return nil, fmt.Errorf("state of step %d: %w", r.step, err)
	}
	want, err := stateAt(r.step)
	if err != nil {
		return nil, err
	}
	diff, err := diverge.States(want, got, diverge.Filter{})
	return diff.Fields, err
}

// restoredState trusts a keyframe only if it gives the checksum recorded with it.
func (r *run) restoredState(step int) (json.RawMessage, error) {
	snapshot, err := r.recording.Keyframe(step)
	if err != nil {
		return nil, err
	}
	target := r.newTarget()
	defer closeTarget(target)
	if err := target.Reset(r.recording.Header().Setup()); err != nil {
		return nil, err
	}
	if err := target.(sim.Snapshotter).Restore(step, snapshot); err != nil {
		return nil, fmt.Errorf("restoring the keyframe of step %d: %w", step, err)
	}
	got, err := target.Checksum()
	if want, has := r.recording.Checksums().At(step); err != nil || has && got != want {
		return nil, fmt.Errorf("the keyframe of step %d does not restore to the recorded checksum", step)
	}
	return stateOf(target)
}

func stateOf(target sim.Target) (json.RawMessage, error) {
	state, err := target.(sim.StateReporter).State()
	if err != nil {
		return nil, err
	}
	return statejson.Marshal(state)
}
