package checklog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/base/note"
	"github.com/replayd/replayd/internal/logs/words"
)

// A finisher makes the logs of a file's matches from what a collector has.
type finisher struct {
	*collector
	about description
	text  storedText
	// sound are the collector's streams without their garbled rows, whose lines are in damaged.
	sound   []stream
	longest Rows
	damaged []int
	odd     []int
	// garbledVisits has the wrong step of each visit that a garbled line began.
	garbledVisits map[int32]int
	// starts has the first line of each match.
	starts     []int
	outOfOrder int
}

func (c *collector) log(about description, head []sampleLine, text storedText) (*Log, error) {
	if err := c.check(about); err != nil {
		return nil, err
	}
	f := &finisher{collector: c.clone(), about: about, text: text, garbledVisits: map[int32]int{}}
	f.reports.settle()
	for i := range f.values.list {
		f.values.list[i].close()
	}
	f.leaveOutGarbled()
	f.odd = f.oddLines()
	var err error
	if f.starts, err = matchStarts(f.pacingStreams(), c.options); err != nil {
		return nil, err
	}
	chosen := len(f.starts)
	if c.options.Match > chosen {
		return nil, fmt.Errorf("there is no match %d: the log has %d", c.options.Match, chosen)
	} else if c.options.Match > 0 {
		chosen = c.options.Match
	}
	log, err := f.match(chosen)
	if err == nil && c.options.Match == 0 {
		err = f.addEarlier(log)
	}
	if err != nil {
		return nil, err
	}
	if f.outOfOrder > 1 && 5*f.outOfOrder > c.rowCount && !about.failuresOnly {
		err := errors.New("the lines are not in the order of their steps; sort them by " + about.step)
		remedy := note.Remedy{Action: note.LogStep, Advice: ", or name the right step with {action}"}
		return nil, note.Wrap("logOutOfOrder", err, remedy)
	}
	if err := f.markDump(log, head); err != nil {
		return nil, err
	}
	log.Warnings = c.warnings(log, about)
	return log, nil
}

func (c *collector) check(about description) error {
	const useLogsSpelling = "give the name that stands before the value, or above its column"
	if err := c.checkLength(); err != nil {
		return err
	}
	for i := range c.columns {
		if err := c.columns[i].checkRounding(); err != nil {
			return err
		}
	}
	for _, name := range c.options.Checksums {
		named := func(c column) bool { return strings.HasSuffix(words.Plain(c.name), words.Plain(name)) }
		if c.rowCount > 0 && !about.noHeader && !slices.ContainsFunc(c.columns, named) {
			return fmt.Errorf("the log has no checksums under the name %q; %s", name, useLogsSpelling)
		}
	}
	for _, name := range c.options.State {
		named := func(v valueStream) bool { return v.isListed([]string{name}) }
		// A dump of one step has its own way of naming values.
		if c.used > 1 && c.values.rowCount > 1 && !slices.ContainsFunc(c.values.list, named) {
			return fmt.Errorf("the log has no values under the name %q; %s", name, useLogsSpelling)
		}
	}
	if c.rowCount == 0 && c.options.Pattern != "" && !c.lost.cutOff {
		return fmt.Errorf("%w by the pattern, in %d lines", ErrNotALog, c.line)
	}
	return nil
}

func (f *finisher) leaveOutGarbled() {
	f.damaged = slices.Clone(f.lost.lines)
	most := 0
	for _, s := range f.streams {
		most = max(most, len(s.rows))
	}
	for _, s := range f.streams {
		var garbled []int
		if !f.failuresOnly {
			garbled = garbledRows(s.rows, f.options.longestRollback(), 2*len(s.rows) > most)
		}
		if len(garbled) > 0 {
			s.rows = f.without(s.rows, garbled)
		}
		f.sound = append(f.sound, s)
		if len(s.rows) > len(f.longest) {
			f.longest = s.rows
		}
	}
	slices.Sort(f.damaged)
	f.damaged = slices.Compact(f.damaged)
}

func (f *finisher) without(rows Rows, garbled []int) (kept Rows) {
	from := 0
	for _, i := range garbled {
		kept, from = append(kept, rows[from:i]...), i+1
		row := rows[i]
		isRepeat := func(other Row) bool { return other.Step == row.Step && other.Sum == row.Sum }
		switch {
		// A report may quote one row at its top, out of its place.
		case i == 0 && slices.ContainsFunc(rows[1:], isRepeat):
		case i == 0 || rows[i-1].Visit != row.Visit:
			f.garbledVisits[row.Visit] = row.Step
			f.damaged = append(f.damaged, int(row.Visit))
		case !f.isGarbled(row):
			f.damaged = append(f.damaged, int(row.Line))
		}
	}
	return append(kept, rows[from:]...)
}

func (f *finisher) isGarbled(row Row) bool {
	step, garbled := f.garbledVisits[row.Visit]
	return garbled && step == row.Step
}

// pacingStreams returns those that show where matches start. A log with no checksums goes by its longest value.
func (f *finisher) pacingStreams() []stream {
	if len(f.sound) > 0 || len(f.values.list) == 0 {
		return f.sound
	}
	rows := slices.MaxFunc(f.values.list, func(a, b valueStream) int { return len(a.Rows) - len(b.Rows) }).Rows
	f.longest = f.without(rows, garbledRows(rows, f.options.longestRollback(), true))
	return []stream{{rows: f.longest}}
}

func (f *finisher) addEarlier(last *Log) error {
	var all []*Log
	for number := 1; number < last.Match; number++ {
		earlier, err := f.match(number)
		if err != nil {
			return err
		}
		all = append(all, earlier)
	}
	anyRollback := last.Rollbacks > 0 || slices.ContainsFunc(all, func(l *Log) bool { return l.Rollbacks > 0 })
	// A short one may be only the predictions before a deep rollback to the start.
	last.Earlier = slices.DeleteFunc(all, func(l *Log) bool {
		return anyRollback && l.Recording.LastStep()-l.Recording.FirstStep() < maxRollback
	})
	return nil
}
