package host

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/replayd/replayd/internal/analysis/rewrite"
	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
)

// A ConvertRequest says what to convert, and how.
type ConvertRequest struct {
	// OpenRequest names the recording, and the target that checks a trimmed one.
	OpenRequest
	// Reader, if set, stands in for the file at Path.
	Reader io.Reader
	rewrite.Conversion
}

// Convert writes a recording in another format, or a part of it. It does without
// a target unless the request names one.
func (h *Host) Convert(ctx context.Context, request ConvertRequest) (rewrite.Written, error) {
	request.Name = cmp.Or(request.Name, request.Path)
	if err := h.PrepareOutput(ctx, &request.Out, request.OpenRequest, request.Reader); err != nil {
		return rewrite.Written{}, err
	}
	file, err := h.readRecording(ctx, request.OpenRequest, request.Reader)
	if err != nil {
		return rewrite.Written{}, err
	}
	target := func(trimmed *replay.Recording) (*targets.Source, note.Note, error) {
		switch source, err := h.sourceFor(ctx, request.OpenRequest, file, trimmed); {
		case err == nil || len(request.Command) > 0 || ctx.Err() != nil:
			return source, note.Note{}, err
		case Describe(err).Kind == ProblemNoTarget:
			remedy := note.Remedy{Action: note.Target, Advice: "; give one with {action}"}
			return nil, note.New("noTarget", "there is no target").With(remedy), nil
		default:
			return nil, note.Of(err), nil
		}
	}
	written, err := rewrite.Convert(ctx, rewrite.Original{Name: request.Name, File: file}, request.Conversion, target)
	if _, wrong := errors.AsType[*rewrite.StartError](err); wrong {
		mend := " Make the game's snapshots save all of its state, and record again."
		if request.Edits.FromReset {
			mend = " Keep the initial snapshot."
		}
		err = withRemedy(ProblemLoss, err, note.Lossy, mend+" Or pass {action} to write it all the same.")
	}
	if _, lossy := errors.AsType[*rewrite.LossError](err); lossy {
		err = withRemedy(ProblemLoss, err, note.Lossy, " Pass {action} to convert without that.")
	}
	return written, err
}

// A RecordRequest says what to run, and where its recording goes.
type RecordRequest struct {
	// OpenRequest names the target, and the recording whose inputs are run, if any.
	OpenRequest
	// TargetName picks a target of replayd.json where there is no recording.
	TargetName string
	Plan       rewrite.Plan
	// Out must have a Path.
	Out rewrite.Destination
}

// Record runs a recording's inputs, or none, and writes what the target does now.
func (h *Host) Record(ctx context.Context, request RecordRequest) (_ rewrite.Written, err error) {
	if err := h.PrepareOutput(ctx, &request.Out, request.OpenRequest, nil); err != nil {
		return rewrite.Written{}, err
	}
	from, open := rewrite.Idle(request.TargetName), request.OpenRequest
	if request.Path == "" {
		open.Path, open.Name = request.Out.Path, request.Out.Path
	} else {
		open.Name = cmp.Or(open.Name, open.Path)
		from.Name = open.Name
		if from.File, err = h.readRecording(ctx, open, nil); err != nil {
			return rewrite.Written{}, err
		}
	}
	start := func(script *replay.Recording) (*targets.Source, error) {
		source, err := h.sourceFor(ctx, open, from.File, script)
		if err != nil && request.Path == "" && request.TargetName == "" && Describe(err).Kind == ProblemNoTarget {
			err = withRemedy(ProblemNoTarget, errors.New("no target is set for a new recording"), note.Target,
				"; give a command with {action}, or pick one of "+targets.ConfigName+" with {targetName}")
		}
		return source, err
	}
	return rewrite.Record(ctx, from, request.Plan, request.Out, start)
}
