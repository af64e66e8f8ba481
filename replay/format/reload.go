package format

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/sim"
)

// A Change says how a file differs from its last revision.
type Change int

const (
	// Unchanged means the same content, whatever the file's times say.
	Unchanged Change = iota
	// Grown means that the file was only appended to. The header, the initial
	// snapshot and the inputs before the old last step are as they were, so a
	// run up to that step is still valid.
	Grown
	// Replaced means that anything may differ.
	Replaced
)

// String returns the name of the constant, in lower case.
func (c Change) String() string {
	switch c {
	case Unchanged:
		return "unchanged"
	case Grown:
		return "grown"
	case Replaced:
		return "replaced"
	default:
		return fmt.Sprintf("Change(%d)", int(c))
	}
}

var errHalfSaved = errors.New("the recording has lost its end, so the file is probably half saved; if it was cut short on purpose, open it again")

// Reload reads the path again and returns the new revision, or f itself if
// nothing changed. Of a file that has grown, only the new part is parsed. With
// an error it returns no File; f stays good, and can be reloaded again.
//
// A recording that had its end and now looks half saved is an error, until a
// Reload finds it longer than the one before did, as a running game's file is.
//
// Reload is not safe for concurrent use, but f's exported fields can be read
// while it runs.
func (f *File) Reload() (*File, Change, error) {
	lastSeen := f.halfSavedSize
	f.halfSavedSize = 0
	next, change, err := load(f.Path, f.options, f)
	if err != nil {
		return nil, Unchanged, err
	}
	old, now := f.Recording, next.Recording
	if grewAgain := lastSeen > 0 && next.size > lastSeen; old.Ended() && !now.Ended() && !grewAgain && (next.torn || startsLike(now, old)) {
		f.halfSavedSize = next.size
		return nil, Unchanged, &Error{Path: f.Path, Err: errHalfSaved}
	}
	if now.HasInitialSnapshot() != old.HasInitialSnapshot() {
		change = Replaced // The run now starts from another state.
	}
	return next, change, nil
}

// startsLike reports whether a recording could be the start of another. It
// loads nothing, since the other's file is gone.
func startsLike(part, whole *replay.Recording) bool {
	sums, wholeSums := part.Checksums(), whole.Checksums()
	for i := range sums.Len() {
		step, checksum := sums.Entry(i)
		if want, ok := wholeSums.At(step); !ok || checksum != want {
			return false
		}
	}
	inputs, wholeInputs := part.Inputs(), whole.Inputs()
	sameInput := func(a, b sim.Input) bool { return a.Step == b.Step && slices.Equal(a.Payload, b.Payload) }
	return reflect.DeepEqual(part.Header(), whole.Header()) && part.LastStep() <= whole.LastStep() &&
		len(inputs) <= len(wholeInputs) && slices.EqualFunc(inputs, wholeInputs[:len(inputs)], sameInput) &&
		len(inputs) >= len(whole.InputsBetween(0, part.LastStep())) &&
		isPrefix(part.KeyframeSteps(), whole.KeyframeSteps()) && isPrefix(part.StateSteps(), whole.StateSteps()) &&
		isPrefix(part.Marks(), whole.Marks())
}

func isPrefix[T comparable](part, whole []T) bool {
	return len(part) <= len(whole) && slices.Equal(part, whole[:len(part)])
}
