package blame

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/engine/tracing"
)

// reportLeads lets a trace point that was confirmed stand, unless an edit elsewhere may be what computed its values.
func (m *machine) reportLeads(ctx context.Context, leads []*lead, atPoints finding) (*Origin, error) {
	if !m.isAlike {
		m.note("otherCompiler", "The two builds come from other compilers or options, so little of their machine code "+
			"can be compared. The arithmetic that differs may lie well before the line. Trace points can confirm one.")
	}
	if len(leads) == 0 || atPoints.isConfirmed && !m.isEditElsewhere(leads[0], atPoints.suspects[0]) {
		return m.report(ctx, atPoints)
	}
	first := leads[0]
	stack, err := m.stackOfLead(ctx, first)
	if err != nil {
		return nil, err
	}
	origin := &Origin{Suspect: m.describeLead(first), Stack: m.shortenStack(stack), Others: []Suspect{}}

	var others []Suspect
	atPoints.isConfirmed = false
	for _, d := range atPoints.suspects[:min(len(atPoints.suspects), 1)] {
		others = append(others, m.describe(d, atPoints))
	}
	for _, l := range leads[1:min(len(leads), 2*mostSuspects)] {
		others = append(others, m.describeLead(l))
	}
	for _, suspect := range others {
		isSame := func(listed Suspect) bool { return listed.Frame == suspect.Frame }
		isListed := isSame(origin.Suspect) || slices.ContainsFunc(origin.Others, isSame)
		if len(origin.Others) < mostSuspects-1 && !isListed {
			origin.Others = append(origin.Others, suspect)
		}
	}
	return origin, nil
}

func (m *machine) isEditElsewhere(l *lead, point *difference) bool {
	// A trace point has __func__, which in C++ lacks the class.
	own, theirs := l.frames()[0].Function, point.frame().Function
	return l.isEdit() && l.event != none && own != theirs && !strings.HasSuffix(own, "::"+theirs)
}

// site returns that of the lead's last pass, or else the first that it has.
func (l *lead) site() *site {
	if l.event != none {
		return l.segment.traces[l.side].siteOf(l.event)
	}
	return slices.MinFunc(slices.Collect(maps.Keys(l.blocks)), func(x, y *site) int { return cmp.Compare(x.ID, y.ID) })
}

// frames returns the lead's own, and those of the functions that it was inlined into.
func (l *lead) frames() []tracing.Frame {
	s := l.site()
	frames := s.Code.Function.Frames(l.blocks[s])
	frames[0].File, frames[0].Line = l.frame.File, l.frame.Line
	return frames
}

func (m *machine) stackOfLead(ctx context.Context, l *lead) ([]tracing.Frame, error) {
	if l.event == none {
		return l.frames(), nil
	}
	s := l.site()
	plan := tracing.Plan{Mode: tracing.Off, Stacks: []tracing.Pass{{ID: s.ID, Pass: l.segment.passOf(l.side, l.event)}}}
	trace, _, err := m.traceSteps(ctx, l.side, l.segment.from, l.step, plan)
	if err != nil || len(trace.Stacks) == 0 || len(trace.Stacks[0]) < len(s.Code.Frames) {
		return l.frames(), err
	}
	return append(l.frames(), tracing.FramesOf(trace.Stacks[0][len(s.Code.Frames):])...), nil
}

func (m *machine) describeLead(l *lead) Suspect {
	frame := l.frames()[0]
	suspect := Suspect{
		Step: m.stepOf(l), Frame: m.shorten(frame), Side: sideNames[l.side], A: "ran", B: "ran", Why: m.whyLead(l),
	}
	if m.sources[l.side].files[frame.File] != nil {
		suspect.Source = sourceLine(frame)
	}
	if d := cmp.Or(l.difference, m.differenceOn(l)); d != nil {
		suspect.A, suspect.B = d.shown(a), d.shown(b)
	} else if l.reason == wasAddedOrRemoved {
		shown := [2]string{"did not run", "did not run"}
		shown[l.side] = "ran"
		suspect.A, suspect.B = shown[a], shown[b]
	}
	return suspect
}

// differenceOn returns the effect or its cause, if that is a value on the lead's line.
func (m *machine) differenceOn(l *lead) *difference {
	for _, d := range []*difference{m.effect, m.cause} {
		if d != nil && d.isInValue() && d.sites[l.side].File == l.frame.File && d.sites[l.side].Line == l.frame.Line {
			return d
		}
	}
	return nil
}

func (m *machine) whyLead(l *lead) string {
	var what string
	switch l.reason {
	case wasEdited:
		what = "The line was edited."
	case wasAddedOrRemoved:
		what = fmt.Sprintf("Only side %s has this code.", sideNames[l.side])
	case wasMoved:
		what = "The line was moved."
	case hasOtherCode:
		what = "The function's machine code differs at about this line. For the exact one, keep each build's source " +
			"in a folder of its own."
	case readsOutside:
		what = fmt.Sprintf("The line uses %s, which may give something else in each run.", l.detail)
	case drawsUnseeded:
		what = fmt.Sprintf("The line draws from %s, which gets another seed in each run.", l.detail)
	case writesField:
		what = fmt.Sprintf("The line seems to write %s, which differs.", l.detail)
	case differs:
		return m.whyDifference(l.difference)
	}
	if l.compilesSame {
		what += " It compiles to the same instructions as before."
	} else if l.compilesAlike {
		what += " It compiles to much the same operations as before."
	}
	switch {
	case l.event == none:
		return what + " It did not run before the traces first differ."
	case m.onset < m.last.to && m.stepOf(l) <= m.onset:
		return fmt.Sprintf("%s After it, in step %d, %s.", what, m.onset, m.describeDifference(m.cause))
	case m.effect != nil && l.step < m.last.to:
		return fmt.Sprintf("%s After it, in step %d, %s.", what, m.last.to, m.describeDifference(m.effect))
	case m.effect != nil:
		return fmt.Sprintf("%s After it, %s.", what, m.describeDifference(m.effect))
	}
	return what + " The trace cannot show its effect, since it has only the values that the code compares."
}

func (m *machine) describeDifference(d *difference) string {
	frame := m.shorten(d.site().Frame)
	if d.isInValue() {
		return fmt.Sprintf("%s:%d compared %s on side a and %s on side b",
			frame.File, frame.Line, d.value(a), d.value(b))
	}
	return fmt.Sprintf("only side %s went to %s:%d", sideNames[d.side()], frame.File, frame.Line)
}

func (m *machine) whyDifference(d *difference) string {
	switch {
	case d == m.cause && m.onset < m.last.to:
		return fmt.Sprintf("This comparison has had other values since step %d. They were computed before it.", m.onset)
	case d == m.cause:
		return "This comparison has had other values in earlier steps too. They were computed before it."
	case d.isInValue():
		return "This is the first comparison in the step with other values. They were computed before it."
	}
	return fmt.Sprintf("This is where the sides first take different branches in the step. Only side %s came here.",
		sideNames[d.side()])
}
