// Package blame goes from a verdict to the line of source that made the sides part.
//
// It works in four stages:
//
//  1. parting.go runs a traced copy of each side to the step before they part, and traces that step.
//     On the way it takes a digest of each site, which shows the sites that differed earlier.
//     history.go then traces those from where they began to.
//  2. sites.go matches the sites of the two builds, and so learns which were edited.
//  3. difference.go compares the n-th pass through each site with the other side's n-th.
//  4. judge.go picks among the differences. Where it can, it has experiment.go give one side
//     the other's values, and sees whether the checksums then agree.
//
// recorded.go stands in for the first stage where a side is a recording with trace points.
// point_edits.go looks for the edit behind a trace point that has other values.
// machine.go stands in for the others where the sites are in the machine code of C or C++.
package blame

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/limits"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/runs"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/internal/engine/tracing"
)

// Options say how to report.
type Options struct {
	// Dir is the folder from which files in it are named.
	Dir string
	// PresentPlace, if set, says where a line is in the user's files, for a side that runs a copy of them.
	PresentPlace func(file string, line int) (string, int)
}

// Blame looks for the origin of a verdict that [compare.Bisect] gave on some sides. If one of them is a
// target that is not deterministic and the other its recording, the result is about two runs of that target.
// It fails only if ctx ends or the code changes: whatever else keeps it from an answer becomes a note.
func Blame(ctx context.Context, sides []compare.Side, verdict compare.Verdict, options Options) (Result, error) {
	result := Result{Verdict: verdict}
	result.List = note.NewList(verdict.Details...)
	err := result.find(ctx, sides, options)
	if ctx.Err() != nil || errors.Is(err, targets.ErrModified) {
		return Result{}, cmp.Or(context.Cause(ctx), err)
	}
	if err != nil {
		result.Add(noteOn(err))
	}
	return result, nil
}

func (r *Result) find(ctx context.Context, sides []compare.Side, options Options) error {
	if r.Outcome == compare.Same {
		return nil
	}
	pair := [2]compare.Side{sides[r.Pair[0]], sides[r.Pair[1]]}
	if !compare.IsTarget(pair[a]) && compare.IsTarget(pair[b]) {
		second, err := r.compareTwoRuns(ctx, &pair)
		if second != nil {
			defer second.Close()
		}
		if err != nil {
			return err
		}
	}
	if r.Outcome != compare.Diverged {
		return nil
	}
	if r.Step == nil || slices.ContainsFunc(pair[:], func(s compare.Side) bool { return s.File().Log != nil }) {
		return noAnswer("noTrace", "A line of source cannot be found from logs or dumps. To get one, record the "+
			"game with an SDK.")
	}

	if r.InputsDifferAt != nil && *r.InputsDifferAt < *r.Step {
		return noAnswer("otherInputs", "The sides got different inputs before they diverged, so no line is to "+
			"blame. Find out why the inputs differ.")
	}

	inv := &investigation{step: *r.Step, fields: r.Fields, options: options}
	defer inv.close()
	origin, err := inv.run(ctx, pair)
	r.Origin = origin
	r.Add(inv.notes...)
	if origin != nil && inv.step != *r.Step {
		r.Add(note.New("otherParting", "The line was found in two new runs, which diverged at step %d.", inv.step))
	}
	return err
}

// compareTwoRuns replaces a recording and its target with two runs of that target, if those
// differ or the recording gave nothing to compare. It returns the second run, to be closed.
func (r *Result) compareTwoRuns(ctx context.Context, pair *[2]compare.Side) (*runs.Run, error) {
	// A run that goes one of two ways may repeat itself by chance.
	const tries = 3
	first := *pair[b].File()
	from, through := first.Recording.FirstStep(), first.Recording.LastStep()
	if r.Step != nil {
		through = min(through, *r.Step+partingMargin)
	}
	// If the run fails further on, there is still all that came before.
	timeline, _ := first.Run.Await(ctx, through)
	for try := 1; try <= tries; try++ {
		if try == tries && r.Outcome == compare.Diverged {
			awaitNextSecond(ctx)
		}
		second := first
		second.Run = runs.New(first.Recording, first.Run.Source(), runs.Options{FromStart: true})
		mismatch, err := second.Run.FirstMismatch(ctx, timeline, from, through, false)
		if err != nil {
			return second.Run, err
		}
		if mismatch == runs.NoMismatch && (try < tries || r.Outcome == compare.Diverged || r.Compared.Count > 1) {
			second.Run.Close()
			continue
		}
		*pair = [2]compare.Side{first.OnTarget(), second.OnTarget()}
		verdict, err := compare.Bisect(ctx, pair[:], compare.Options{})
		if err != nil {
			return second.Run, err
		}
		verdict.Sides[a].Label += ", one run"
		verdict.Sides[b].Label += ", another run"
		// What is said of one target would stand once for each side.
		sameText := func(x, y note.Note) bool { return x.Text == y.Text }
		verdict.List = note.NewList(slices.CompactFunc(verdict.Details, sameText)...)
		r.Verdict = verdict
		return second.Run, nil
	}
	return nil, nil
}

// A noAnswerError says why there is no line, and how to get one.
type noAnswerError struct{ note.Note }

func (e noAnswerError) Error() string { return e.Text }

func noAnswer(code note.Code, format string, args ...any) error {
	return noAnswerError{note.New(code, format, args...)}
}

func noteOn(err error) note.Note {
	if reason, ok := errors.AsType[noAnswerError](err); ok {
		return reason.Note
	}
	if limits.IsRefusal(err) {
		return note.New("traceTooLong", "There is no line, since %v.", err)
	}
	return note.New("traceFailed", "There is no line, since tracing failed: %v", err)
}

func untraceable(label string, err error) error {
	if !errors.Is(err, tracing.ErrUntraceable) {
		return err
	}
	return noAnswer("noTrace", "%s cannot be traced, so there is no line. %s", label, howToTrace)
}

const howToTrace = "A Node target needs this release's SDK. Build C or C++ with " + traceOptions +
	". In any language you can add trace points; start with the random generator."
