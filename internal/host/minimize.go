package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/replayd/replayd/internal/minimize"
	"github.com/replayd/replayd/internal/query"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
)

// A MinimizeRequest names a failure, which with neither Against nor When is a crash.
type MinimizeRequest struct {
	Against []string
	When    *string
	// Out must have a Path.
	Out Destination
}

// Minimized describes the recording that was written.
type Minimized struct {
	minimize.Report
	Format string `json:"format"`
	// Losses are what the format could not hold.
	Losses []string `json:"losses"`
}

// Minimize writes the least of the recording that still fails. No player moves.
// If ctx ends once the failure is confirmed, it writes the best so far, with no error.
func (p *Player) Minimize(ctx context.Context, request MinimizeRequest) (Minimized, error) {
	task, name, err := request.prepare()
	if err != nil {
		return Minimized{}, err
	}
	ctx, sides, done, err := p.sides(ctx, Comparison{Against: request.Against}, false)
	if err != nil {
		return Minimized{}, err
	}
	defer done()
	task.Recording, task.Target = sides[0].Recording, sides[0].Run.Source()
	if len(request.Against) > 0 {
		task.Against = sides[1].Run.Source()
	}
	written := newWritten(name)
	task.Accept = func(first *replay.Recording) error {
		_, err := format.Losses(name, first)
		if err != nil {
			return badRequest("%s: %w", request.Out.Path, err)
		}
		return nil
	}
	result, report, err := minimize.Shrink(ctx, task)
	switch {
	case errors.Is(context.Cause(ctx), ErrModified):
		return Minimized{}, ErrModified
	case errors.Is(err, minimize.ErrNoFailure):
		return Minimized{}, kindedError{ProblemNoFailure, err}
	case err != nil:
		return Minimized{}, err
	}
	if err := written.describe(result); err != nil {
		return Minimized{}, fmt.Errorf("%s: %w", request.Out.Path, err)
	}
	return Minimized{report, name, written.Losses}, request.Out.write(name, result)
}

// prepare refuses now what would otherwise fail after a long search.
func (r MinimizeRequest) prepare() (task minimize.Task, formatName string, err error) {
	if r.When != nil {
		if len(r.Against) > 0 {
			return task, "", badRequest("give either an expression or a second build, not both")
		}
		if task.When, err = query.Compile(*r.When); err != nil {
			return task, "", badRequest("%w", err)
		}
	}
	if formatName, err = r.Out.format(); err != nil {
		return task, "", err
	}
	if info, err := os.Stat(r.Out.Path); err == nil && !info.Mode().IsRegular() {
		return task, "", inOutput(r.Out.Path, errors.New("this is not a regular file"))
	}
	probe, err := os.CreateTemp(filepath.Dir(r.Out.Path), ".replayd-*.tmp")
	if err != nil {
		return task, "", inOutput(r.Out.Path, err)
	}
	return task, formatName, errors.Join(probe.Close(), os.Remove(probe.Name()))
}
