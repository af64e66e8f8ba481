package blame

import (
	"slices"

	"github.com/replayd/replayd/internal/analysis/csource"
	"github.com/replayd/replayd/internal/engine/symbols"
	"github.com/replayd/replayd/internal/engine/tracing"
)

// A reason is why a line is a lead.
type reason int

const (
	wasEdited reason = iota
	wasAddedOrRemoved
	wasMoved
	// hasOtherCode is an edit that shows only in the line's machine code.
	hasOtherCode
	readsOutside
	// drawsUnseeded is a draw from the C library's generator, where its seed comes from outside.
	drawsUnseeded
	writesField
	// differs is the effect or its cause.
	differs
)

// A lead is a line that could have made the sides part.
type lead struct {
	side   int
	reason reason
	frame  tracing.Frame
	// statements are the line's own, or those that use what it defines. There are none without the source.
	statements []*csource.Statement
	// compilesAlike is set for an edit that left the line's operations as they were, as a new name does.
	compilesAlike bool
	// compilesSame is set if every function with the line has the very instructions that it had.
	compilesSame bool
	// detail is the name of what it reads or writes.
	detail string
	// blocks has an address of the line's code for each site that shows that it ran.
	blocks map[*site]uint64
	// difference is set for the reason differs.
	difference *difference
	// The rest is its last pass before the effect or the onset. The event is none if no trace has that.
	segment     *segment
	event, step int
}

func (l *lead) isEdit() bool { return l.reason <= hasOtherCode }

type fileLine struct {
	file string
	line int
}

// A stretch is some code of a function that ran.
type stretch struct {
	function *symbols.Function
	symbols.Row
}

// A finder makes the leads of one side.
type finder struct {
	*machine
	side      int
	stretches map[fileLine][]stretch
	starts    map[*symbols.Function][]uint64
}

func (m *machine) newFinder(side int) *finder {
	f := &finder{m, side, map[fileLine][]stretch{}, map[*symbols.Function][]uint64{}}
	for _, function := range m.sortedFunctions(side) {
		for _, row := range function.Rows() {
			at := fileLine{row.File, row.Line}
			f.stretches[at] = append(f.stretches[at], stretch{function, row})
		}
	}
	return f
}

// findLeads returns those that ran at some time.
func (m *machine) findLeads() []*lead {
	finders := [2]*finder{m.newFinder(a), m.newFinder(b)}
	leads := m.sourceEdits(finders)
	if m.isAlike {
		hasEdits := len(leads) > 0
		leads = append(leads, filter(m.codeEdits(finders), func(l *lead) bool {
			return !hasEdits || !m.comparedFiles[l.frame.File] && !isSystemHeader(l.frame.File)
		})...)
	}
	hasEdits := len(leads) > 0
	if m.isFlaky || !hasEdits && m.isAlike {
		leads = append(leads, finders[b].outsideReads()...)
	}
	if !hasEdits {
		leads = append(leads, finders[b].fieldWrites()...)
	}
	return leads
}

// add appends the lead of a statement, if that ran. One with no code, such as a macro, runs where it is used.
func (f *finder) add(leads []*lead, l *lead, statement *csource.Statement, line int) []*lead {
	l.frame = tracing.Frame{File: statement.File.Path, Line: line}
	l.statements = []*csource.Statement{statement}
	code := f.codeOf(statement)
	if len(code) > 0 {
		return f.addWithCode(leads, l, code)
	}
	if users := f.sources[f.side].program.Users(statement, line); len(users) > 0 {
		l.statements = users
		return f.addWithCode(leads, l, f.codeOf(users...))
	}
	// The compiler may have merged it with what comes before.
	for before := statement.Before(); before != nil && len(code) == 0; before = before.Before() {
		code = f.codeOf(before)
	}
	return f.addWithCode(leads, l, code)
}

func (f *finder) codeOf(statements ...*csource.Statement) (code []stretch) {
	taken := map[fileLine]bool{}
	for _, s := range statements {
		for line := s.First; line <= s.Last; line++ {
			if at := (fileLine{s.File.Path, line}); !taken[at] {
				taken[at] = true
				code = append(code, f.stretches[at]...)
			}
		}
	}
	return code
}

func (f *finder) addWithCode(leads []*lead, l *lead, code []stretch) []*lead {
	l.side, l.blocks = f.side, map[*site]uint64{}
	for _, c := range code {
		for _, s := range f.sitesOf(c) {
			if _, known := l.blocks[s]; !known {
				l.blocks[s] = c.Start
			}
		}
	}
	if len(l.blocks) == 0 {
		return leads
	}
	return append(leads, l)
}

func (f *finder) outsideReads() (leads []*lead) {
	var unseeded []string
	for _, s := range f.sources[f.side].statements() {
		if name := s.OutsideSource(); name != "" {
			leads = f.add(leads, &lead{reason: readsOutside, detail: name}, s, s.First)
			unseeded = append(unseeded, s.Seeds()...)
		}
	}
	for _, s := range f.sources[f.side].statements() {
		if i := slices.IndexFunc(unseeded, s.Calls); i >= 0 {
			leads = f.add(leads, &lead{reason: drawsUnseeded, detail: unseeded[i]}, s, s.First)
		}
	}
	return leads
}

// fieldWrites returns the statements that write the first field that differs.
func (f *finder) fieldWrites() (leads []*lead) {
	names := f.fieldNames()
	for _, s := range f.sources[f.side].statements() {
		if len(names) > 0 && s.Writes(names[:1]) {
			leads = f.add(leads, &lead{reason: writesField, detail: f.fields[0].Path}, s, s.First)
		}
	}
	return leads
}
