package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/engine/targets"
	"github.com/replayd/replayd/replay"
)

// A Conversion says what to make of a recording.
type Conversion struct {
	Out   Destination
	Edits Edits
	// Lossy accepts that the format leaves something out, or that the new start does.
	Lossy bool
	// MaxLength bounds a link, in characters; 0 is the default.
	MaxLength int
}

// A LossError refuses a conversion that would leave something out.
type LossError struct {
	Format string
	Losses []string
}

func (e *LossError) Error() string {
	losses := strings.Join(e.Losses, "\n  ")
	return fmt.Sprintf("the format %s cannot hold:\n  %s\nNothing was written.", e.Format, losses)
}

// An OptionalTarget starts the target for a recording, or says why the work must go on without one.
type OptionalTarget func(*replay.Recording) (_ *targets.Source, whyNot note.Note, _ error)

// Convert writes a recording in another format, or a part of it. It asks for the
// target only if the start changes. The error may be a [*LossError],
// a [*StartError] or a [*TooLargeError].
func Convert(ctx context.Context, from Original, c Conversion, target OptionalTarget) (Written, error) {
	original := from.Recording
	written := newWritten(from)
	edited, err := edit(ctx, original, c.Edits)
	if err == nil {
		err = written.describe(edited, c.Out)
	}
	if err != nil {
		return Written{}, refuse("%s: %w", from.Name, err)
	}
	if err := c.checkFits(ctx, original, written.Losses); err != nil {
		return Written{}, err
	}
	explainRange(c.Edits, original, edited, &written.Remarks)
	// Before writing, which may replace the file that the keyframes load from.
	err = tryNewStart(ctx, original, edited, target, &written.Remarks)
	if wrong, ok := errors.AsType[*StartError](err); ok && c.Lossy {
		written.warn("%s does not give the same run: %s", wrong.Start, wrong.Difference)
	} else if err != nil {
		return Written{}, err
	}
	return written, c.Out.Write(edited)
}

func (c Conversion) checkFits(ctx context.Context, original *replay.Recording, losses []string) error {
	switch {
	case len(losses) > 0 && !c.Lossy:
		return &LossError{c.Out.Format, losses}
	case c.MaxLength < 0:
		return refuse("the longest link allowed cannot be %d characters; give a positive number", c.MaxLength)
	case c.Out.Format == LinkFormat:
		return checkLink(ctx, original, c.Edits, cmp.Or(c.MaxLength, DefaultLinkLength))
	}
	return nil
}

func explainRange(edits Edits, original, edited *replay.Recording, remarks *Remarks) {
	switch start := edited.FirstStep(); {
	case edits.From == nil || start >= *edits.From:
	case start > original.FirstStep():
		remarks.note("earlierStart", "it starts at step %d, the last keyframe at or before step %d", start, *edits.From)
	default:
		why := note.New("earlierStart", "it starts at step %d, since there is no later keyframe up to step %d",
			start, *edits.From)
		const advice = "; {action} adds keyframes, if the target takes snapshots"
		remarks.Add(why.With(note.Remedy{Action: note.Record, Advice: advice}))
	}
	if edits.To != nil && *edits.To > edited.LastStep() {
		remarks.note("earlierEnd", "it ends at step %d, where the recording does", edited.LastStep())
	}
	if verifiable(original) && !verifiable(edited) {
		remarks.warn("no checksum past the first step is in the range, so the result cannot be verified")
	}
}

const startUnchecked = "it was not checked whether the recording still replays from %s: %s"

func tryNewStart(
	ctx context.Context, original, edited *replay.Recording, target OptionalTarget, remarks *Remarks,
) error {
	start, changed := newStart(original, edited)
	if !changed {
		return nil
	}
	source, whyNot, err := target(edited)
	if err != nil {
		return err
	}
	if source != nil {
		defer source.Close()
		return checkNewStart(ctx, original, edited, source, remarks)
	}
	remarks.Check = Unchecked
	unchecked := note.New("startUnchecked", startUnchecked, start, whyNot.Text)
	unchecked.Remedy = whyNot.Remedy
	remarks.Add(unchecked)
	return nil
}
