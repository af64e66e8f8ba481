package compare

import (
	"github.com/replayd/replayd/internal/logs/align"
	"github.com/replayd/replayd/internal/logs/checklog"
)

// firstReport returns the log that reports the earliest desync, and its step. The log is nil if none names a step.
func (p *Pair) firstReport() (first *logSide, step int) {
	for _, side := range p.both() {
		log := asLog(side)
		if report := log.Report; report != nil && report.Step >= 0 && (first == nil || report.Step+log.Shift < step) {
			first, step = log, report.Step+log.Shift
		}
	}
	return first, step
}

// takeReport makes the game's own report the divergence, unless the checksums say as much, or say otherwise.
func (p *Pair) takeReport() (taken bool) {
	a, b := p.logs()
	log, step := p.firstReport()
	if log == nil && p.Count == 0 && (a.Report != nil || b.Report != nil) {
		log, p.found.lacksStep = a, true
		if a.Report == nil {
			log = b
		}
	}
	if log != nil && (a.FailuresOnly || b.FailuresOnly) {
		// The checksums in two reports may be the same words about the same desync.
		p.Comparison, p.found.place, p.found.streams = nothingCompared, nil, nil
	}
	switch {
	case log == nil || p.LastMatch >= step:
		return false
	case p.Diverged && p.To <= step && a.Confirms(p.To) && b.Confirms(p.To):
		return false
	case p.Diverged || p.Count == 0:
		p.To, p.Diverged = step, true
	default:
		p.Add(step, false)
	}
	place := &align.Place{Step: step}
	for i, side := range []*logSide{a, b} {
		if side.Report != nil && !side.File().isReported {
			place.Lines[i] = side.Report.Line
		} else if rows := checklog.Combine(side.Streams).Of(step); rows != nil && !side.File().isReported {
			place.Lines[i] = int(rows[0].Line)
		}
	}
	p.found.place, p.found.streams, p.found.reported = place, nil, true
	p.notes.add("reported", "The game noticed it itself: %s reports a desync in line %d.", log.Name, log.Report.Line)
	return true
}

// doubtReport withholds "same" if the game itself saw a desync, perhaps with a third peer.
func (p *Pair) doubtReport() {
	for i, side := range p.both() {
		if log := asLog(side); log.Report != nil && p.outcome() == Same {
			p.withhold("the game reports a desync that these logs do not show", "reportedElsewhere",
				"Nothing differs, but %s reports a desync in line %d. It may be with another peer, "+
					"or in something that the files leave out.", log.Name, log.Report.Line)
			p.found.place = &align.Place{Step: log.Report.Step}
			p.found.place.Lines[i] = log.Report.Line
		}
	}
}
