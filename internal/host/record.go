package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/replayd/replayd/internal/rewrite"
	"github.com/replayd/replayd/internal/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
	"github.com/replayd/replayd/replay/format/binary"
)

// A RecordRequest says what to run, and where its recording goes.
type RecordRequest struct {
	// OpenRequest names the target, and the recording whose inputs are run, if any.
	OpenRequest
	// TargetName picks a target of replayd.json where there is no recording.
	TargetName string
	Plan       rewrite.Plan
	// Out must have a Path.
	Out Destination
}

// Record runs a recording's inputs, or none, and writes what the target does now.
func (h *Host) Record(ctx context.Context, request RecordRequest) (Written, error) {
	name, err := request.Out.format()
	if err != nil {
		return Written{}, err
	}
	if name == rewrite.LinkFormat {
		return Written{}, badRequest("record to a file, and make the link from that with replayd convert")
	}
	written := newWritten(name)
	original, script, err := request.script(ctx, h, &written)
	if err != nil {
		return Written{}, err
	}
	if request.Path == "" {
		request.Path, request.Name = request.Out.Path, request.Out.Path
	}
	source, err := h.sourceFor(ctx, request.OpenRequest, script)
	if err != nil {
		return Written{}, err
	}
	defer source.Close()

	// The run goes to disk, so that its keyframes need no memory while it is
	// checked. The output's folder is likelier than the temporary one to have room.
	spool, err := os.CreateTemp(filepath.Dir(request.Out.Path), ".replayd-*.tmp")
	if err != nil {
		return Written{}, inOutput(request.Out.Path, err)
	}
	defer func() { _ = os.Remove(spool.Name()) }()
	recorded, err := request.record(ctx, script, source, spool, &written.Remarks)
	if err != nil {
		return Written{}, err
	}
	if original != nil {
		rewrite.NoteChange(request.Name, original, recorded, &written.Remarks)
	}
	if err := written.describe(recorded); err != nil {
		return Written{}, fmt.Errorf("%s: %w", request.Out.Path, err)
	}
	if recorded, err = rewrite.Settle(ctx, script, recorded, source, name, &written.Remarks); err != nil {
		return Written{}, err
	}
	return written, request.Out.write(name, recorded)
}

func (r *RecordRequest) script(ctx context.Context, h *Host, written *Written) (original, script *replay.Recording, err error) {
	if r.Name = cmp.Or(r.Name, r.Path); r.Path != "" {
		file, err := h.readRecording(r.OpenRequest, nil)
		if err != nil {
			return nil, nil, err
		}
		original = file.Recording
		written.warnOf(r.Name, file)
		script, err = rewrite.Script(ctx, original, r.Plan)
		return original, script, asRequestProblem(err)
	}
	script, err = rewrite.Script(ctx, rewrite.Blank(r.TargetName), r.Plan)
	return nil, script, asRequestProblem(err)
}

func asRequestProblem(err error) error {
	if err == nil {
		return nil
	}
	return kindedError{ProblemRequest, err}
}

// record fills and closes the spool, and opens it as a recording.
func (r *RecordRequest) record(ctx context.Context, script *replay.Recording, source *targets.Source, spool *os.File, remarks *rewrite.Remarks) (*replay.Recording, error) {
	err := cmp.Or(rewrite.Record(ctx, script, source, r.Plan, binary.NewSink(spool), remarks), spool.Close())
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == spool.Name() {
		return nil, inOutput(r.Out.Path, err)
	}
	if err != nil {
		return nil, err
	}
	file, err := format.ReadFile(spool.Name())
	if err != nil {
		return nil, err
	}
	remarks.Warnings = append(remarks.Warnings, file.Warnings...)
	return file.Recording, nil
}

// inOutput names the file that the user asked for, not the temporary one.
func inOutput(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return &format.Error{Path: path, Err: err}
}
