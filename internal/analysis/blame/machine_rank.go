package blame

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replayd/replayd/internal/analysis/csource"
)

// mostFollowed bounds the leads, and the differences, whose names are followed through the source.
const mostFollowed = 200

// rank puts the leads and the differences in one order, likeliest first.
func (m *machine) rank(leads []*lead) []*lead {
	// A lead that ran only after the effect cannot have led to it, but the effect may have been a harmless one.
	late := filter(leads, func(l *lead) bool { return l.event == none && l.isEdit() && !l.compilesSame })
	leads = filter(leads, func(l *lead) bool { return l.event != none })
	slices.SortStableFunc(leads, m.nearerFirst)

	names, isAtDifference := m.fieldNames(), m.isAt(m.effect, m.cause)
	isGoal := func(s *csource.Statement) bool { return isAtDifference(s) || s.Writes(names) }
	m.findFirstDifferences()
	scores := map[*lead]int{}
	for i, l := range leads {
		scores[l] = m.score(l, i < mostFollowed && m.reaches(l, isGoal))
	}
	slices.SortStableFunc(leads, func(x, y *lead) int { return cmp.Compare(scores[y], scores[x]) })
	writes := filter(leads, func(l *lead) bool { return l.reason == writesField })
	isStrong := func(l *lead) bool {
		if l.reason == writesField {
			return m.isFresh(l) || m.effect == nil && len(writes) == 1
		}
		return !l.compilesSame && (l.isEdit() || scores[l] > 0)
	}
	strong := filter(leads, isStrong)
	ranked := slices.Concat(strong, late, m.differenceLeads())
	if len(ranked) == 0 {
		return nil
	}
	return append(ranked, filter(leads, func(l *lead) bool { return !isStrong(l) })...)
}

// nearerFirst orders leads by how shortly before the effect, or the onset, they ran.
// Within one block, a statement that does something comes before a condition.
func (m *machine) nearerFirst(x, y *lead) int {
	distance := func(l *lead) int {
		if l.segment == m.last {
			return max(m.partedAt[l.side]-l.event, 0)
		}
		return l.segment.eventsThrough(l.side, l.step) - l.event
	}
	return cmp.Or(cmp.Compare(m.stepOf(y), m.stepOf(x)), cmp.Compare(distance(x), distance(y)),
		cmp.Compare(y.side, x.side), cmp.Compare(count(x.isCondition()), count(y.isCondition())))
}

func (l *lead) isCondition() bool { return len(l.statements) == 1 && l.statements[0].IsCondition() }

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// stepOf returns the step in which a lead did its harm, if it is guilty.
func (m *machine) stepOf(l *lead) int {
	switch {
	case l.event == none:
		return m.last.to
	case l.reason != differs && m.isCauseAtEffect && m.alwaysRuns(l):
		return m.onset
	}
	return l.step
}

// score weighs what speaks against a lead, the strongest sign first. It is 0 for a read or a write with none.
func (m *machine) score(l *lead, reaches bool) (score int) {
	if l.reason == writesField {
		return count(m.isFresh(l))
	}
	if !l.isEdit() && !m.isFresh(l) && !reaches {
		return 0
	}
	readsOutside := func(s *csource.Statement) bool { return s.OutsideSource() != "" }
	feedsCause := func(s *csource.Statement) bool { return m.sources[l.side].program.Feeds(s, m.isAt(m.cause)) }
	for _, sign := range []bool{
		m.isFresh(l),
		reaches,
		// Only what reads a clock or the like can make a side differ from itself.
		m.isFlaky == (!l.isEdit() || slices.ContainsFunc(l.statements, readsOutside)),
		l.isEdit(),
		!l.compilesAlike,
		m.isNewToEffect(l),
		m.cause != nil && slices.ContainsFunc(l.statements, feedsCause),
		l.segment == m.last && 2*len(m.periodsOf(l)) < len(m.periods),
		m.startsDifferences(l),
	} {
		score = 2*score + count(sign)
	}
	return score
}

// isFresh reports whether a lead ran for the first time in the divergent step, or just as the cause began to differ.
func (m *machine) isFresh(l *lead) bool {
	periods := m.periodsOf(l)
	if len(periods) == 0 || l.segment == m.last {
		return len(periods) == 0
	}
	isInFirstPeriod := periods[0] == len(m.periods)-1 || l.step < m.periods[periods[0]+1]
	return m.onset < m.last.to && m.onset-1 <= l.step && l.step <= m.onset && isInFirstPeriod
}

// isNewToEffect reports whether a lead first ran after the effect's site last had the same values on both sides.
func (m *machine) isNewToEffect(l *lead) bool {
	if m.effect == nil || len(m.pasts[m.effect.site()]) == 0 {
		return false
	}
	lastAgreed := slices.Max(slices.Collect(maps.Keys(m.pasts[m.effect.site()])))
	periods := m.periodsOf(l)
	return len(periods) == 0 || periods[0] > lastAgreed
}

// startsDifferences reports whether code that was not edited began to differ just when a lead first ran.
func (m *machine) startsDifferences(l *lead) bool {
	periods := m.periodsOf(l)
	return len(periods) > 0 && (m.firstDifferences[periods[0]] || m.firstDifferences[periods[0]+1])
}

// findFirstDifferences notes the periods in which a site first differed, in a function that kept its shape.
func (m *machine) findFirstDifferences() {
	m.firstDifferences = map[int]bool{}
	for _, pair := range m.twins {
		for _, s := range filter(m.functions[b][pair[b]], m.isComparable) {
			for period := range m.periods {
				if m.pasts[s][period] != m.pasts[s.partner][period] {
					m.firstDifferences[period] = true
					break
				}
			}
		}
	}
}

// isAt returns a test for the statements of some differences, which may be nil. It serves both sides' sources.
func (m *machine) isAt(differences ...*difference) func(*csource.Statement) bool {
	texts := map[string]bool{}
	for _, d := range filter(differences, func(d *difference) bool { return d != nil }) {
		for _, s := range m.sources[d.side()].at(d.site().Frame) {
			texts[s.Text] = true
		}
	}
	return func(s *csource.Statement) bool { return texts[s.Text] }
}

// reaches is false if the source is known, and shows no way from a lead to a goal.
func (m *machine) reaches(l *lead, isGoal func(*csource.Statement) bool) bool {
	return len(l.statements) == 0 || slices.ContainsFunc(l.statements, func(s *csource.Statement) bool {
		return m.sources[l.side].program.Reaches(s, isGoal)
	})
}

// differenceLeads returns the effect and its cause. The cause is first, unless the effect is in one side only.
func (m *machine) differenceLeads() (leads []*lead) {
	for _, d := range []*difference{m.cause, m.effect} {
		if d != nil {
			side := d.side()
			leads = append(leads, &lead{
				side: side, reason: differs, frame: d.site().Frame,
				blocks:  map[*site]uint64{d.site(): d.site().Code.Address},
				segment: d.segment, event: d.events[side], step: d.step, difference: d,
			})
		}
	}
	if m.effect != nil && m.effect.site().partner == nil {
		slices.Reverse(leads)
	}
	return leads
}
