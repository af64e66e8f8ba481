package blame

import (
	"context"
	"math"
	"slices"

	"github.com/replayd/replayd/internal/analysis/csource"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/tracing"
)

// causeReach is how many events before the effect its cause may be.
const causeReach = 12

// ignoreNoise runs each side again, and ignores the sites that differ between its two runs, as clocks and addresses do.
// Of sides that do not repeat themselves, those are the ones that are looked for.
func (m *machine) ignoreNoise(ctx context.Context) error {
	if m.isFlaky {
		return nil
	}
	progress.Report(ctx, "tracing the step again", 0, 0)
	var again [2]*indexedTrace
	var hasLeft [2]bool
	err := onBothSides(func(side int) (err error) {
		plan := tracing.Plan{Mode: tracing.Events}
		again[side], hasLeft[side], err = m.traceSteps(ctx, side, m.last.from, m.last.to, plan)
		return err
	})
	if m.isFlaky = hasLeft[a] || hasLeft[b]; err != nil || m.isFlaky {
		return err
	}
	for side, trace := range again {
		for _, s := range slices.Concat(m.last.traces[side].sites, trace.sites) {
			if !slices.Equal(m.last.traces[side].values(s), trace.values(s)) {
				m.ignored[s] = true
			}
		}
	}
	return nil
}

// traceSteps traces a new copy of a side. It also reports whether that gave other checksums than the side.
func (m *machine) traceSteps(ctx context.Context, side, from, to int, plan tracing.Plan) (*indexedTrace, bool, error) {
	s := m.sides[side]
	c, err := m.begin(ctx, s, from, plan)
	if err != nil {
		return nil, false, err
	}
	defer c.Close()
	if err := c.WalkTo(ctx, to); err != nil {
		return nil, false, err
	}
	trace, err := c.ReadTrace(ctx)
	if err != nil {
		return nil, false, err
	}
	_, hasLeft := c.firstMismatch(s.checksums)
	return index(trace, &s.sites), hasLeft, nil
}

func (m *machine) isComparable(s *site) bool {
	return s.Code != nil && !m.ignored[s] && !m.ignored[s.partner]
}

func withPartner(side int, s *site) (sites [2]*site) {
	sites[side], sites[other(side)] = s, s.partner
	return sites
}

// findEffect reads both traces side by side, for the sites that have always agreed, until they part.
func (m *machine) findEffect(edits []*lead) {
	traces := m.last.traces
	isFollowed := map[*site]bool{}
	for _, s := range slices.Concat(traces[a].sites, traces[b].sites) {
		isFollowed[s] = m.isComparable(s) && m.hasAlwaysAgreed(s)
	}
	isHarmful, followsEdit := m.newTestForHarm(), m.newTestForEdits(edits)
	var at [2]int
	for m.effect == nil {
		var sites [2]*site
		for side, trace := range traces {
			for at[side] < trace.Len() && !isFollowed[trace.siteOf(at[side])] {
				at[side]++
			}
			if at[side] < trace.Len() {
				sites[side] = trace.siteOf(at[side])
			}
		}
		switch {
		case sites == [2]*site{}:
			m.partedAt = at
			return
		case sites[a] == nil || sites[b] == nil || sites[a].partner != sites[b]:
			m.effect = m.otherWay(sites, at)
		case traces[a].Value(at[a]) != traces[b].Value(at[b]):
			m.effect = &difference{sites: sites, segment: m.last, events: at, step: m.last.to}
		default:
			at[a]++
			at[b]++
			continue
		}
		if m.effect == nil {
			// The same was done in another order, and that made no difference here.
			for _, s := range filter(sites[:], func(s *site) bool { return s != nil }) {
				isFollowed[s], isFollowed[s.partner] = false, false
			}
		} else if s := m.effect.site(); !followsEdit(m.effect, at) || !isHarmful(m.effect) {
			isFollowed[s], isFollowed[s.partner], m.effect = false, false, nil
		}
	}
	m.partedAt = at
	m.effect.pass = m.last.passOf(m.effect.side(), m.effect.events[m.effect.side()])
	m.findCause()
}

// newTestForEdits returns a test that a difference fails if it comes before any edit has run, at some events.
// In builds that repeat themselves, that is seldom more than garbage in memory. A note tells of the first.
func (m *machine) newTestForEdits(edits []*lead) func(d *difference, at [2]int) bool {
	firstEvents := [2]int{math.MaxInt, math.MaxInt}
	for _, l := range edits {
		for s := range l.blocks {
			if passes := m.last.traces[l.side].passes[s]; len(m.pasts[s]) > 0 {
				firstEvents[l.side] = 0
			} else if len(passes) > 0 {
				firstEvents[l.side] = min(firstEvents[l.side], int(passes[0]))
			}
		}
	}
	canTell, isNoted := m.isAlike && !m.isFlaky && min(firstEvents[a], firstEvents[b]) < math.MaxInt, false
	return func(d *difference, at [2]int) bool {
		// An edited line's own event may come only after the calls that it makes.
		if !canTell || at[a]+causeReach >= firstEvents[a] || at[b]+causeReach >= firstEvents[b] {
			return true
		}
		if !isNoted {
			isNoted = true
			m.note("differsBeforeEdits", "Before any edited line ran, %s. %s", m.describeDifference(d), memoryAdvice)
		}
		return false
	}
}

// newTestForHarm returns a test that a difference fails if the source shows no way from it to a field that differs,
// as when a profiler sees a new slowest step. If the source has no such field, every difference passes.
func (m *machine) newTestForHarm() func(*difference) bool {
	names := m.fieldNames()
	writesField := func(s *csource.Statement) bool { return s.Writes(names) }
	canTell, tested := slices.ContainsFunc(m.sources[b].statements(), writesField), 0
	return func(d *difference) bool {
		own := m.sources[d.side()]
		if tested++; !canTell || tested > mostFollowed || own.files[d.site().File] == nil {
			return true
		}
		return slices.ContainsFunc(own.at(d.site().Frame), func(s *csource.Statement) bool {
			return own.program.Reaches(s, writesField)
		})
	}
}

func (s *segment) passOf(side, event int) int {
	pass, _ := slices.BinarySearch(s.traces[side].passes[s.traces[side].siteOf(event)], int32(event))
	return pass
}

// otherWay returns the pass that only one side made, where the two go to different sites. It is nil if neither
// site differs in the step. A site that its side passed more often than the other did is the likelier to be extra.
func (m *machine) otherWay(sites [2]*site, at [2]int) (found *difference) {
	mostExtra := 0
	for _, side := range []int{b, a} {
		own := sites[side]
		if own == nil || m.last.compare(withPartner(side, own), 0) == nil {
			continue
		}
		extra := len(m.last.traces[side].passes[own]) - len(m.last.traces[other(side)].passes[own.partner])
		if found == nil || extra > 0 && mostExtra <= 0 {
			found = &difference{sites: withPartner(side, own), segment: m.last, step: m.last.to}
			found.events[side], found.events[other(side)] = at[side], none
			mostExtra = extra
		}
	}
	return found
}

// findCause looks for a comparison that leads to the effect, and whose operands had differed before. That is
// one just before the effect, or else the one in the effect's function that has differed for longest.
func (m *machine) findCause() {
	isCandidate := func(s *site) bool {
		return s.Kind == tracing.Operand && s.partner != nil && m.isComparable(s) && !m.hasAlwaysAgreed(s)
	}
	leadsToEffect := func(s *site) bool {
		return m.reaches(&lead{side: b, statements: m.sources[b].at(s.Frame)}, m.isAt(m.effect))
	}
	trace := m.last.traces[b]
	for event := m.partedAt[b] - 1; event >= max(m.partedAt[b]-causeReach, 0); event-- {
		if s := trace.siteOf(event); isCandidate(s) {
			d := m.last.differenceAt(withPartner(b, s), m.last.passOf(b, event))
			if d.isInValue() && d.value(a) != d.value(b) && leadsToEffect(s) {
				m.causeSite, m.cause = s, d
				return
			}
		}
	}
	earliest := len(m.periods)
	for _, s := range m.sides[b].sites.list {
		isNear := s.Function == m.effect.site().Function
		if isNear && isCandidate(s) && m.differsSince(s) < earliest && leadsToEffect(s) {
			m.causeSite, earliest = s, m.differsSince(s)
		}
	}
}

// differsSince returns the period since which a site has differed whenever it ran, or else the number of periods.
func (m *machine) differsSince(s *site) int {
	first := len(m.periods)
	for period := first - 1; period >= 0; period-- {
		own, ran := m.pasts[s][period]
		if own != m.pasts[s.partner][period] {
			first = period
		} else if ran {
			break
		}
	}
	return first
}
