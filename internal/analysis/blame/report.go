package blame

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/replayd/replayd/internal/base/paths"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/base/textfile"
	"github.com/replayd/replayd/internal/engine/tracing"
)

const (
	mostFrames        = 20
	longestSourceLine = 200
)

func (inv *investigation) report(ctx context.Context, found finding) (*Origin, error) {
	if len(found.suspects) == 0 {
		return nil, noAnswer("tracesAgree", "There is no line, since nothing that was traced explains step %d. "+
			"The difference is in code that is not traced, or in the checksum itself. "+
			"Add trace points nearer to it.", inv.step)
	}
	first := found.suspects[0]
	stack, err := inv.stackOn(ctx, first.side(), first)
	if err != nil {
		return nil, err
	}
	origin := &Origin{Suspect: inv.describe(first, found), Confirmed: found.isConfirmed, Others: []Suspect{}}
	origin.Stack = inv.shortenStack(stack)
	for _, d := range found.suspects[1:] {
		origin.Others = append(origin.Others, inv.describe(d, found))
	}
	if first.isInValue() && first.caller == nil {
		inv.putEditsFirst(origin, first)
	}
	return origin, nil
}

func (inv *investigation) describe(d *difference, found finding) Suspect {
	frame := d.frame()
	suspect := Suspect{
		Step: d.step, Frame: inv.shorten(frame), Side: sideNames[d.side()],
		A: d.shown(a), B: d.shown(b), Why: why(d, found),
	}
	// A recording's lines are those of a source that may not be here.
	if inv.sides[d.side()].target != nil {
		suspect.Source = sourceLine(frame)
	}
	return suspect
}

// place returns the site that has the frames of a pass through a trace point, or nil.
func (d *difference) place() *site {
	if d.site().Kind == tracing.Place {
		return d.site()
	}
	if event := d.events[d.side()]; d.site().Kind == tracing.Point && event > 0 {
		if place := d.segment.traces[d.side()].siteOf(event - 1); len(place.Frames) > 0 {
			return place
		}
	}
	return nil
}

func (d *difference) frame() tracing.Frame {
	if d.caller != nil {
		return *d.caller
	}
	if place := d.place(); place != nil {
		return place.Frames[0].Frame
	}
	return d.site().Frame
}

func (d *difference) shown(side int) string {
	switch d.events[side] {
	case none:
		return "did not run"
	case unknown:
		return "ran"
	}
	return d.value(side).String()
}

func why(d *difference, found finding) string {
	own, theirs := sideNames[d.side()], sideNames[other(d.side())]
	switch agrees := found.alone[d] == agreed; {
	case agrees && d.canSkip():
		return fmt.Sprintf("Only side %s has this statement. Skipping it makes the sides agree.", own)
	case agrees && found.isConfirmed && d.site().Kind == tracing.Point:
		return fmt.Sprintf("Given side %s's values at the trace point %q, side %s no longer diverges. The fault is "+
			"in the code that computes them.", theirs, d.site().Label, own)
	case agrees && found.isConfirmed:
		return fmt.Sprintf("Given side %s's values on this line, side %s no longer diverges.", theirs, own)
	case agrees:
		return fmt.Sprintf("Given side %s's values on this line, side %s no longer diverges. But the line may only "+
			"pass on a difference from earlier.", theirs, own)
	case found.alone[d] == changed && isEdit(d):
		return "The line was edited. Undoing that changes the outcome, but does not make the sides agree."
	case d.caller != nil:
		return fmt.Sprintf("Only side %s reached the trace point %q from here.", own, d.site().Label)
	case d.site().change == oneSided:
		return fmt.Sprintf("Only side %s has this code.", own)
	case d.site().change == moved:
		return "The line was moved."
	case d.site().change == edited:
		return "The line was edited."
	case !d.isInValue():
		return fmt.Sprintf("Side %s ran this more often.", own)
	case d.site().Kind == tracing.Point:
		return fmt.Sprintf("The trace point %q has other values.", d.site().Label)
	}
	return "The values differ here."
}

// stackOn returns the stack of one side's pass. It gives the site's own frame if it can get no more.
func (inv *investigation) stackOn(ctx context.Context, side int, d *difference) ([]tracing.Frame, error) {
	if place := d.place(); place != nil && len(place.Frames) > 0 && side == d.side() {
		return tracing.FramesOf(place.Frames), nil
	}
	stack := []tracing.Frame{d.frame()}
	if inv.sides[side].target == nil || d.segment == nil {
		return stack, nil
	}
	t, err := inv.runOnce(ctx, experiment{side: side, stackAt: d})
	if len(t.stack) > 0 {
		stack = append(stack, tracing.FramesOf(t.stack)[1:]...)
	}
	return stack, err
}

func (inv *investigation) shortenStack(stack []tracing.Frame) (short []tracing.Frame) {
	for _, frame := range stack[:min(len(stack), mostFrames)] {
		short = append(short, inv.shorten(frame))
	}
	return short
}

func (inv *investigation) shorten(frame tracing.Frame) tracing.Frame {
	if inv.options.PresentPlace != nil {
		frame.File, frame.Line = inv.options.PresentPlace(frame.File, frame.Line)
	}
	for _, dir := range []string{inv.options.Dir, paths.Real(inv.options.Dir)} {
		relative, err := filepath.Rel(dir, frame.File)
		if err == nil && filepath.IsAbs(dir) && filepath.IsLocal(relative) {
			frame.File = filepath.ToSlash(relative)
			break
		}
	}
	return frame
}

// sourceLines has none if the file cannot be read.
func sourceLines(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(path) {
		return nil
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	text, _ := textfile.Decode(raw) // What cannot be decoded has no lines.
	return strings.Split(string(text), "\n")
}

// sourceLine is empty if the file cannot be read.
func sourceLine(frame tracing.Frame) string {
	lines := sourceLines(frame.File)
	if frame.Line < 1 || frame.Line > len(lines) {
		return ""
	}
	return plain.Cut(strings.TrimSpace(lines[frame.Line-1]), longestSourceLine)
}
