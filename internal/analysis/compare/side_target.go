package compare

import (
	"context"
	"errors"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/replay"
)

// A targetSide is the straight run of a recording on a target. The file gives it only inputs.
type targetSide struct{ *stateReader }

// OnTarget returns the side that is the file's Run, which must be set.
func (f File) OnTarget() Side { return targetSide{&stateReader{file: f}} }

// IsTarget reports whether a side is a recording on a target, and not a file as it is.
func IsTarget(side Side) bool {
	_, is := side.(targetSide)
	return is
}

var emptyRecording replay.Recording

func (t targetSide) Label() string             { return t.file.Name + " on " + t.file.target() }
func (t targetSide) stored() *replay.Recording { return &emptyRecording }
func (t targetSide) runThrough() int           { return t.file.Recording.LastStep() }

func (t targetSide) Checksums(ctx context.Context, through int) (replay.Timeline, error) {
	return t.file.awaitRun(ctx, through, t.runThrough())
}

// awaitRun waits for the run's checksums as far as a step, and returns none past a limit.
func (f *File) awaitRun(ctx context.Context, step, limit int) (replay.Timeline, error) {
	timeline, err := f.Run.Await(ctx, min(max(step, f.Recording.FirstStep()), limit))
	return timeline.Through(limit), err
}

// Show gives another run's state, marked as such, if the target is not deterministic.
func (t targetSide) Show(ctx context.Context, query runs.Query) (*View, error) {
	if !t.file.hasStep(query.Step) {
		return nil, nil
	}
	found, failure := t.simulate(ctx, query)
	if err := t.keepFailure(ctx, failure); err != nil || !isNondeterministic(failure) {
		return found, err
	}
	view, err := t.cursor.LookAfresh(ctx, query)
	if err != nil {
		return nil, t.keepFailure(ctx, err)
	}
	return &View{View: view, from: AnotherRun}, nil
}

func (t targetSide) showDirectly(ctx context.Context, query runs.Query) (runs.View, error) {
	query.FromStart = true
	return t.runCursor().Look(ctx, query)
}

func (f *File) hasStep(step int) bool {
	return f.Recording.FirstStep() <= step && step <= f.Recording.LastStep()
}

func (f *File) anotherRunNote() note.Note {
	return note.New("anotherRun",
		"%s is not deterministic, so the values shown for it are from another run.", f.target())
}

func isNondeterministic(err error) bool {
	_, is := errors.AsType[*runs.NondeterministicError](err)
	return is
}
