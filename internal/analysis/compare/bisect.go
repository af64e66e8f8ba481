package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/base/panics"
	"github.com/replayd/replayd/replay/diverge"
)

// Bisect finds the first step at which any two sides differ. It fails if a
// target does before there is a verdict.
func Bisect(ctx context.Context, sides []Side, options Options) (Verdict, error) {
	s, err := NewSession(sides, options)
	if err != nil {
		return Verdict{}, err
	}
	defer s.Close()
	awaitFiles, stop := checkFiles(ctx, sides)
	defer stop()

	p, err := s.locate(ctx)
	if err != nil {
		return Verdict{}, err
	}
	if err := s.finishRuns(ctx, p); err != nil {
		return Verdict{}, err
	}
	if !p.Diverged {
		if err := awaitFiles(); err != nil {
			return Verdict{}, err
		}
	}

	v := s.verdict(p)
	p.noteCauses(ctx, &v)
	p.noteWitness(&v)
	v.Add(s.notes...)
	v.Add(p.notes...)
	p.noteCoverage(&v)
	p.noteUnseenDesync(&v)
	p.noteUncomparedStates(&v)
	p.noteFilter(&v)
	p.notePartsBeforeWhole(ctx, &v)
	if p.found != nil {
		p.explainLogs(ctx, &v)
	} else if p.Diverged {
		err = p.explain(ctx, &v)
	}
	s.noteSides(&v)
	v.CanBlame = p.Diverged && p.canBlame(&v)
	return v, err
}

// checkFiles looks for damage in the sides' files while the targets run.
func checkFiles(ctx context.Context, sides []Side) (await func() error, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var group errgroup.Group
	group.Go(panics.Guard(func() (err error) {
		for _, side := range sides {
			if check := side.File().CheckWhole; check != nil && err == nil {
				err = check(ctx)
			}
		}
		return err
	}))
	return group.Wait, func() {
		cancel()
		_ = group.Wait() // Whoever needs the answer has had it.
	}
}

// finishRuns spares the steps after a divergence. Without one it runs each
// target to the end, since a failure past the last checksum is no pass.
func (s *Session) finishRuns(ctx context.Context, p *Pair) error {
	for _, side := range s.Sides {
		switch run := side.File().Run; {
		case run != nil && p.Diverged:
			run.Rest()
		case IsTarget(side) && p.outcome() == Same:
			if _, err := side.Checksums(ctx, side.runThrough()); err != nil {
				return err
			}
		}
	}
	return nil
}

// verdict returns one with no notes or fields.
func (s *Session) verdict(p *Pair) Verdict {
	v := Verdict{
		Outcome: p.outcome(), Reason: p.doubt, Compared: Compared{p.From, p.To, p.Count}, Pair: p.Index,
		OddOnesOut: []int{}, Parts: []string{}, Fields: []diverge.Field{}, List: note.NewList(),
	}
	for _, side := range s.Sides {
		report := reportOf(side)
		if log := asLog(side); log != nil {
			report.Shift = log.Shift
		} else if !side.File().Recording.Ended() {
			v.Unfinished = true
		}
		v.Sides = append(v.Sides, report)
	}
	if p.LastMatch >= 0 {
		v.LastMatch = new(p.LastMatch)
	}
	if p.Diverged && (p.found == nil || !p.found.lacksStep) {
		v.Step = new(p.To)
		v.Exact = p.Earliest() == p.To
	}
	if !s.options.exact() {
		v.Filter = &s.options
	}
	v.setHeadline()
	return v
}

// noteCoverage says what the checksums leave open.
func (p *Pair) noteCoverage(v *Verdict) {
	const interval = "The divergence began somewhere from step %d to %d: %s."
	switch first, last := p.firstStep(), p.lastStep(); {
	case p.doubt != "" || p.IsOneMoment() && p.LastMatch < 0:
	case p.Diverged && p.found != nil && p.found.coarser != "":
		why := p.found.coarser + " agrees in between, but does not show all of the state there"
		v.note("interval", interval, p.Earliest(), p.To, why)
	case p.outcome() == Unknown:
		empty := slices.DeleteFunc(p.both(), func(side Side) bool {
			return usesRun(side) || side.File().hasChecksumPastStart()
		})
		for _, side := range empty {
			v.note("nothingToCompare", "%s has no checksum past its first step, so there is nothing to compare.",
				side.File().Name)
		}
		if len(empty) == 0 {
			v.note("nothingToCompare",
				"The sides have no checksum of the same step past the first, so there is nothing to compare.")
		}
	case p.Diverged && p.Earliest() < p.To && p.blind:
		v.note("interval", interval, p.Earliest(), p.To, "nothing that is recorded in between covers it")
	case p.Diverged && p.Earliest() < p.To:
		v.note("interval", interval, p.Earliest(), p.To, "there are no checksums to compare in between")
	case p.Diverged && p.Count <= p.To-first:
		v.note("sparse", "Not every earlier step has checksums, so the sides may also have differed earlier, and "+
			"agreed again.")
	case !p.Diverged && p.Count <= last-first:
		v.note("sparse", "There are checksums to compare at only %d of the %d steps, the last being step %d.",
			p.Count, last-first+1, p.To)
	}
}

func (p *Pair) noteFilter(v *Verdict) {
	var allowed []string
	if len(p.options.Ignore) > 0 {
		allowed = append(allowed, "ignoring "+strings.Join(p.options.Ignore, ", "))
	}
	if p.options.Tolerance > 0 {
		allowed = append(allowed, fmt.Sprintf("with a tolerance of %g", p.options.Tolerance))
	}
	if len(allowed) > 0 {
		v.note("filtered", "Compared %s.", strings.Join(allowed, ", and "))
	}
	if p.Excused.Count > 0 {
		v.note("excused", "The checksums differ at %s, but the states there differ only in ways that this "+
			"allows.", p.Excused)
	}
}

// noteSides says what restores lost, how each log was read, and what kept states from being read.
func (s *Session) noteSides(v *Verdict) {
	v.Add(s.restoreNotes()...)
	for _, side := range s.Sides {
		if log := asLog(side); log != nil && !log.IsDump && !side.File().isReported {
			v.note("logReading", "%s is read as %s.", log.Name, log.Summary)
		}
	}
	for _, failure := range s.Failures() {
		text := failure.Error()
		if !strings.Contains(text, "\n") {
			text += "."
		}
		if !slices.Contains(v.Notes, text) {
			v.note("statesUnread", "%s", text)
		}
	}
}
