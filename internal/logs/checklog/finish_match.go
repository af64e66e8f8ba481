package checklog

import (
	"math"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/logs/words"
)

// lines returns the first line of a match, and the one after its last.
func (f *finisher) lines(number int) (from, to int) {
	from, to = 0, math.MaxInt32
	if number > 1 {
		from = f.starts[number-1]
	}
	if number < len(f.starts) {
		to = f.starts[number]
	}
	return from, to
}

func (f *finisher) match(number int) (*Log, error) {
	from, to := f.lines(number)
	log := &Log{
		Options: f.options, StepRadixSure: f.steps.hex || f.steps.decimal, Header: f.about.header, text: f.text,
		IsGuessed:    f.about.guessed && f.about.header == "",
		HeaderHashes: f.values.header, Report: f.reports.first(from, to),
	}
	log.Summary = Summary{
		Shape: f.about.shape, Step: f.about.step, StepRadix: f.steps.radix(),
		Columns: []Column{}, Unused: append([]string{}, f.about.unused...),
		LinesRead: f.used, LinesSkipped: f.line - f.used,
		Match: number, Matches: len(f.starts), MatchLine: f.starts[number-1], FailuresOnly: f.about.failuresOnly,
	}
	if f.steps.thousandths {
		log.StepsPerUnit = 1000
	}
	var h history
	streams, last := slices.Clone(f.sound), noStep
	for i := range streams {
		start, end := streams[i].rows.between(from, to)
		streams[i].rows = h.settle(streams[i].rows[start:end])
	}
	if len(streams) == 0 {
		start, end := f.longest.between(from, to)
		h.settle(f.longest[start:end])
	}
	for i := range streams {
		streams[i].rows = h.withoutReplaced(streams[i].rows)
		if len(streams[i].rows) > 0 {
			last = max(last, streams[i].rows.Last().Step)
		}
	}
	through := math.MaxInt
	// A confirmed step that is far behind was logged only now and then, and says nothing of the end.
	if from <= f.confirmedLine && f.confirmedLine < to && f.confirmed != noStep && last-f.confirmed <= maxRollback {
		through, log.TailIsConfirmed = f.confirmed, true
	}
	// A log may end after it has announced a rollback, and before it has run the steps again.
	if to == math.MaxInt32 && f.rollbackLine > f.lastLine() && last-f.rollsBackTo < maxRollback {
		through = min(through, f.rollsBackTo-1)
	}
	f.outOfOrder += h.outOfOrder
	log.Rollbacks, log.Deepest, log.Replaced = h.rollbacks, h.deepest, h.Replaced
	f.addStreams(log, streams, through)
	f.addValues(log, &h, from, to, through)
	f.addLosses(log, from, to)
	if err := log.record(); err != nil {
		return nil, err
	}
	switch {
	case through < last:
		log.UnconfirmedFrom = new(through + 1)
	case h.deepest > 0 && !f.about.failuresOnly && !log.TailIsConfirmed:
		log.UnconfirmedFrom = new(log.Recording.LastStep() - h.deepest + 1)
	}
	return log, nil
}

func (r Rows) through(step int) Rows {
	if step == math.MaxInt {
		return r
	}
	return r[:r.Search(step+1)]
}

// addStreams gives the log its columns, and their streams with their names.
func (f *finisher) addStreams(log *Log, streams []stream, through int) {
	byColumn, most := make([][]*Stream, len(f.columns)), 0
	for _, s := range streams {
		if rows := s.rows.through(through); len(rows) > 0 {
			byColumn[s.column] = append(byColumn[s.column], &Stream{Label: s.label, OfPeer: s.ofPeer, Rows: rows})
			most = max(most, len(rows))
		}
	}
	kinds := map[string]bool{}
	for index, own := range byColumn {
		name := f.columns[index].name
		comesOnce := len(own) == 1 && len(own[0].Rows) == 1 && most > 2
		switch {
		case len(own) == 0:
			continue
		// Among many steps, a hash that comes once may be of a map or a build, and not of the state.
		case comesOnce && words.Covers(name) != "" && !f.options.namesChecksums():
			log.Unused = append(log.Unused, name)
			rows := own[0].Rows.Converted(asValue)
			log.Values = append(log.Values, Value{Name: name, Key: name, Rows: rows, HasOwnStep: true})
			continue
		}
		log.Columns = append(log.Columns, f.finishColumn(index, own))
		for _, s := range own {
			labelled := strings.TrimSpace(s.Label + " " + name)
			s.Name = labelled
			if len(own) == 1 {
				s.Name = name
			}
			s.Column, s.OfPeer = len(log.Columns)-1, s.OfPeer || words.NamesPeer(name)
			s.Kind, s.LabelledKind = kindOf(s.Name), kindOf(labelled)
			for kinds[s.Kind] {
				s.Kind += words.Plain(s.Name) + "."
			}
			kinds[s.Kind] = true
			log.Streams = append(log.Streams, *s)
		}
	}
}

// kindOf keeps the signs between and before numbers, so that "1 23" is not "12 3".
func kindOf(name string) string {
	if strings.ContainsAny(name, "0123456789") && strings.Contains(name, " ") {
		label := name[:strings.LastIndexByte(name, ' ')]
		if strings.ContainsAny(label, "0123456789") {
			return strings.ToLower(label) + " " + words.Covers(name[len(label):])
		}
	}
	return words.Covers(name)
}

func (f *finisher) addValues(log *Log, h *history, from, to, through int) {
	for _, s := range f.values.list {
		v := s.Value
		start, end := v.Rows.between(from, to)
		v.Rows = lastOfEachStep(v.Rows[start:end], f.isGarbled).through(through)
		start, end = v.Last.between(from, to)
		v.Last = lastOfEachStep(v.Last[start:end], f.isGarbled)
		if !v.HasOwnStep {
			v.Rows = h.withoutReplaced(v.Rows)
		}
		switch {
		case len(v.Rows) == 0 || v.isListed(f.options.Ignore):
		case v.isListed(f.options.State):
			log.AddValue(v)
		case !f.options.namesChecksums():
			log.Values = append(log.Values, v)
		}
	}
}

// lastLine returns that of the last row.
func (f *finisher) lastLine() (line int) {
	for _, s := range append(slices.Clip(f.sound), stream{rows: f.longest}) {
		if len(s.rows) > 0 {
			line = max(line, int(s.rows.Last().Line))
		}
	}
	return line
}

func (f *finisher) addLosses(log *Log, from, to int) {
	r, _ := rhythmOf(f.longest)
	lastLine, trailing := f.lastLine(), 0
	for _, line := range f.damaged {
		if line < from || line >= to {
			continue
		}
		loss := placeLoss(f.longest, line, max(r.stride, 1))
		// It may have begun a rollback after all, whose next lines are the damaged ones.
		if step, garbled := f.garbledVisits[int32(line)]; garbled && step < loss.From && loss.From-step < maxRollback {
			loss.From, loss.Earliest = step, min(loss.Earliest, step)
		}
		log.Losses = append(log.Losses, loss)
		// The last row may be from the readable rest of a damaged line, as when two lines ran together.
		if line >= lastLine {
			trailing++
		}
	}
	for _, line := range f.odd {
		if from <= line && line < to {
			// Its own step may be wrong, so it is placed by the rows before and after it.
			loss := placeLoss(f.longest, line, max(r.stride, 1))
			loss.To = max(loss.To, placeLoss(f.longest, line+1, 0).To)
			log.OddLines = append(log.OddLines, loss)
		}
	}
	switch earlier := len(log.Losses) - trailing; {
	case to != math.MaxInt32:
	// A log that often has no checksum where one is due may also end so.
	case trailing > 0 && 4*earlier < len(f.longest):
		log.UnreadableEnd = log.Losses[earlier].Line
	case f.lost.blanks.endsUnusually(lastLine):
		log.UnreadableEnd = f.lost.blanks.from
	case f.lost.cutOff:
		log.UnreadableEnd, log.EndIsCut = f.line, true
	case f.lost.openRecord > 0:
		log.UnreadableEnd = f.lost.openRecord
	}
}
