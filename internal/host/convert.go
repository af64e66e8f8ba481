package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/rewrite"
	"github.com/replayd/replayd/internal/targets"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/format"
)

// A Destination is where a new recording goes, and in what form.
type Destination struct {
	// Path is replaced whole or not at all. Without it, Writer is written to.
	Path   string
	Writer io.Writer
	// Format defaults to what the path's extension asks for.
	Format string
}

func (d Destination) format() (string, error) {
	names := strings.Join(format.Writable(), ", ")
	if d.Format != "" {
		if !slices.Contains(format.Writable(), d.Format) {
			return "", badRequest("cannot write the format %q; the formats are %s", d.Format, names)
		}
		return d.Format, nil
	}
	name, err := format.ForPath(d.Path)
	if err != nil {
		return "", badRequest("%v; rename it, or give --format, one of %s", err, names)
	}
	return name, nil
}

func (d Destination) write(name string, recording *replay.Recording) error {
	if d.Path == "" {
		return format.Write(d.Writer, name, recording)
	}
	return format.WriteFile(d.Path, name, recording)
}

// A ConvertRequest says what to convert, and how.
type ConvertRequest struct {
	// OpenRequest names the recording, and the target that checks a trimmed one.
	OpenRequest
	// Reader, if set, stands in for the file at Path.
	Reader io.Reader
	Out    Destination
	Edits  rewrite.Edits
	// Lossy accepts that the format leaves something out.
	Lossy bool
	// MaxLength bounds a link, in characters; 0 is the default.
	MaxLength int
}

// Written describes a new recording.
type Written struct {
	Format    string `json:"format"`
	FirstStep int    `json:"firstStep"`
	LastStep  int    `json:"lastStep"`
	Steps     int    `json:"steps"`
	// Losses are what the format could not hold.
	Losses []string `json:"losses"`
	rewrite.Remarks
}

func newWritten(name string) Written {
	return Written{Format: name, Losses: []string{}, Remarks: rewrite.Remarks{Notes: []string{}, Warnings: []string{}}}
}

// describe fills in what a recording will be in the format, if it can hold it.
func (w *Written) describe(recording *replay.Recording) error {
	losses, err := format.Losses(w.Format, recording)
	if err != nil {
		return kindedError{ProblemRequest, err}
	}
	w.FirstStep, w.LastStep, w.Steps = recording.FirstStep(), recording.LastStep(), recording.LastStep()-recording.FirstStep()
	w.Losses = append(w.Losses, losses...)
	return nil
}

func (w *Written) warnOf(name string, file *format.File) {
	for _, warning := range file.Warnings {
		w.Warn("%s: %s", name, warning)
	}
}

// A LossError refuses a conversion that would leave something out.
type LossError struct {
	Format string
	Losses []string
}

func (e *LossError) Error() string {
	return fmt.Sprintf("the format %s cannot hold:\n  %s\nNothing was written. Pass --lossy to convert without that.", e.Format, strings.Join(e.Losses, "\n  "))
}

// Convert writes a recording in another format, or a part of it. The error may
// wrap a [*LossError] or a [*rewrite.TooLargeError].
func (h *Host) Convert(ctx context.Context, request ConvertRequest) (Written, error) {
	request.Name = cmp.Or(request.Name, request.Path)
	name, err := request.Out.format()
	if err != nil {
		return Written{}, err
	}
	file, err := h.readRecording(request.OpenRequest, request.Reader)
	if err != nil {
		return Written{}, err
	}
	original, written := file.Recording, newWritten(name)
	written.warnOf(request.Name, file)
	edited, err := rewrite.Edit(ctx, original, request.Edits)
	if err != nil {
		return Written{}, badRequest("%s: %w", request.Name, err)
	}
	if err := request.checkFits(ctx, original, edited, &written); err != nil {
		return Written{}, err
	}
	explainRange(request.Edits, original, edited, &written.Remarks)
	// Before writing, which may replace the file that the keyframes load from.
	if _, changed := rewrite.NewStart(original, edited); changed {
		if err := h.checkTrim(ctx, request.OpenRequest, original, edited, &written.Remarks); err != nil {
			return Written{}, err
		}
	}
	return written, request.Out.write(name, edited)
}

func (r ConvertRequest) checkFits(ctx context.Context, original, edited *replay.Recording, written *Written) error {
	switch err := written.describe(edited); {
	case err != nil:
		return fmt.Errorf("%s: %w", r.Name, err)
	case len(written.Losses) > 0 && !r.Lossy:
		return kindedError{ProblemRequest, &LossError{written.Format, written.Losses}}
	case r.MaxLength < 0:
		return badRequest("the length of a link cannot be %d", r.MaxLength)
	case written.Format == rewrite.LinkFormat:
		return rewrite.CheckLink(ctx, original, r.Edits, cmp.Or(r.MaxLength, rewrite.DefaultLinkLength))
	}
	return nil
}

func explainRange(edits rewrite.Edits, original, edited *replay.Recording, remarks *rewrite.Remarks) {
	switch start := edited.FirstStep(); {
	case edits.From == nil || start >= *edits.From:
	case start > original.FirstStep():
		remarks.Note("it starts at step %d, the last keyframe at or before step %d", start, *edits.From)
	default:
		remarks.Note("it starts at step %d, since there is no later keyframe up to step %d; replayd record adds keyframes", start, *edits.From)
	}
	if edits.To != nil && *edits.To > edited.LastStep() {
		remarks.Note("it ends at step %d, where the recording does", edited.LastStep())
	}
	if rewrite.Verifiable(original) && !rewrite.Verifiable(edited) {
		remarks.Warn("no checksum past the first step is in the range, so the result cannot be verified")
	}
}

// checkTrim goes without a target unless one was named.
func (h *Host) checkTrim(ctx context.Context, request OpenRequest, original, trimmed *replay.Recording, remarks *rewrite.Remarks) error {
	remarks.Check = rewrite.Unchecked
	start, _ := rewrite.NewStart(original, trimmed)
	unchecked := "it is unchecked whether the recording still replays from " + start
	if !rewrite.Verifiable(trimmed) {
		remarks.Note("%s: it has no later checksum", unchecked)
		return nil
	}
	source, err := h.sourceFor(ctx, request, trimmed)
	switch {
	case err == nil:
		defer source.Close()
		return rewrite.CheckTrim(ctx, original, trimmed, source, remarks)
	case len(request.Command) > 0 || ctx.Err() != nil:
		return err
	case Describe(err).Kind == ProblemNoTarget:
		remarks.Note("%s: there is no target; give one with --target", unchecked)
	default:
		remarks.Note("%s: %v", unchecked, err)
	}
	return nil
}

// sourceFor finds, builds and starts a recording's target, for work that needs no player.
func (h *Host) sourceFor(ctx context.Context, request OpenRequest, recording *replay.Recording) (*targets.Source, error) {
	// A recording with no file takes its target as one in our folder would.
	path, err := filepath.Abs(cmp.Or(request.Path, filepath.Join(h.options.Dir, "-")))
	if err != nil {
		return nil, err
	}
	finder := Player{host: h, path: path, request: request}
	target := finder.findTarget(recording)
	if err = target.problem; err == nil && target.spec.Config != "" {
		err = h.project(target.spec).build(ctx, target.spec)
	}
	if err != nil {
		return nil, err
	}
	source, err := h.openSource(ctx, target.spec, func(role targets.Role, line string) {
		if role == targets.RoleRun && h.options.Log != nil {
			h.options.Log(line)
		}
	})
	if err != nil {
		return nil, err
	}
	if err := fits(recording, source, request.IgnoreVersion); err != nil {
		source.Close()
		return nil, fmt.Errorf("%s cannot be played on %s: %w", request.Name, source.Label, err)
	}
	return source, nil
}
