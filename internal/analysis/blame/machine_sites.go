package blame

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/analysis/csource"
	"github.com/replayd/replayd/internal/engine/symbols"
	"github.com/replayd/replayd/internal/engine/tracing"
)

func (m *machine) readPasts(earlier []digests) {
	m.pasts = map[*site]map[int]uint64{}
	for period, d := range earlier {
		m.periods = append(m.periods, d.from)
		for side, trace := range d.sums {
			for event := range trace.Len() {
				s := m.sides[side].sites.get(trace.IDs[trace.Site(event)])
				if m.pasts[s] == nil {
					m.pasts[s] = map[int]uint64{}
				}
				m.pasts[s][period] += trace.Value(event).Bits
			}
		}
	}
}

func (m *machine) hasAlwaysAgreed(s *site) bool { return maps.Equal(m.pasts[s], m.pasts[s.partner]) }

func sitesByFunction(all []*site) map[*symbols.Function][]*site {
	functions := map[*symbols.Function][]*site{}
	for _, s := range all {
		if s.Code != nil {
			functions[s.Code.Function] = append(functions[s.Code.Function], s)
		}
	}
	for _, sites := range functions {
		// The operands of a comparison have one address, and stay in the target's order.
		slices.SortStableFunc(sites, func(x, y *site) int {
			return cmp.Or(cmp.Compare(x.Code.Address, y.Code.Address), strings.Compare(x.ID, y.ID))
		})
	}
	return functions
}

// sortedFunctions gives a side's in an order that is the same in every run.
func (m *machine) sortedFunctions(side int) []*symbols.Function {
	return slices.SortedFunc(maps.Keys(m.functions[side]), func(x, y *symbols.Function) int {
		first := func(f *symbols.Function) uint64 { return m.functions[side][f][0].Code.Address }
		return cmp.Or(strings.Compare(x.Module().Path, y.Module().Path), cmp.Compare(first(x), first(y)))
	})
}

// shape is the same for two functions if an offset in one is very likely the same place in the other.
func shape(f *symbols.Function, sites []*site) string {
	offsets := []uint64{f.Offset(math.MaxUint64)}
	if hook, isCall := f.Module().Callee(sites[0].Code.Address); isCall {
		for _, call := range f.Calls(hook) {
			offsets = append(offsets, f.Offset(call))
		}
	}
	return fmt.Sprint(f.Name(), offsets)
}

// matchSites pairs the sites of functions of the same shape by their offsets. It pairs the rest by their
// statements and their pasts, and ignores those for which that fails.
func (m *machine) matchSites() {
	var byShape [2]map[string][]*symbols.Function
	shapes := map[*symbols.Function]string{}
	for side := range byShape {
		byShape[side] = map[string][]*symbols.Function{}
		for _, f := range m.sortedFunctions(side) {
			shapes[f] = shape(f, m.functions[side][f])
			byShape[side][shapes[f]] = append(byShape[side][shapes[f]], f)
		}
	}
	var rest [2][]*symbols.Function
	for side := range rest {
		for _, f := range m.sortedFunctions(side) {
			ours, theirs := byShape[side][shapes[f]], byShape[other(side)][shapes[f]]
			if len(ours) != len(theirs) {
				rest[side] = append(rest[side], f)
			} else if side == a {
				twin := theirs[slices.Index(ours, f)]
				m.linkBy([2][]*site{m.functions[a][f], m.functions[b][twin]}, offsetKey)
				m.twins = append(m.twins, [2]*symbols.Function{f, twin})
			}
		}
	}
	for _, f := range rest[b] {
		if i := slices.IndexFunc(rest[a], func(g *symbols.Function) bool { return g.Name() == f.Name() }); i >= 0 {
			m.recompiled = append(m.recompiled, [2]*symbols.Function{rest[a][i], f})
		}
	}
	m.isAlike = seemsAlike(m.recompiled)
	m.matchRest(rest)
}

func (m *machine) matchRest(functions [2][]*symbols.Function) {
	var sites [2][]*site
	for side := range sites {
		for _, f := range functions[side] {
			sites[side] = append(sites[side], m.functions[side][f]...)
		}
	}
	pastKey := func(_ int, s *site) string {
		if len(m.pasts[s]) == 0 {
			return ""
		}
		return fmt.Sprint(s.Function, m.pasts[s])
	}
	m.linkBy(sites, func(side int, s *site) string {
		if statement, past := m.statementKey(side, s), pastKey(side, s); statement != "" && past != "" {
			return statement + past
		}
		return ""
	})
	if m.isAlike {
		m.linkBy(sites, m.statementKey)
	}
	m.linkBy(sites, pastKey)

	for side := range sites {
		m.ignoreUnmatched(side, sites)
	}
}

// ignoreUnmatched spares those in a function or a statement that the other side has and never ran.
// That is a true difference.
func (m *machine) ignoreUnmatched(side int, sites [2][]*site) {
	theirStatements := map[string]bool{"": true}
	for _, s := range sites[other(side)] {
		theirStatements[m.statementKey(other(side), s)] = true
	}
	theirTexts := map[string]bool{}
	for _, statement := range m.sources[other(side)].statements() {
		theirTexts[statement.Text] = true
	}
	changed := map[*csource.Statement]bool{}
	for _, change := range m.changes {
		changed[change.Old], changed[change.New] = true, true
	}
	isEdited := func(statement *csource.Statement) bool {
		return changed[statement] || len(theirTexts) > 0 && !theirTexts[statement.Text]
	}
	// The code of a function that is inlined into an edited line may be laid out anew, too.
	isInEdit := func(frame tracing.Frame) bool { return slices.ContainsFunc(m.sources[side].at(frame), isEdited) }
	for _, s := range filter(sites[side], isUnmatched) {
		isOwn := func(pair [2]*symbols.Function) bool { return pair[side].Name() == s.Code.Function.Name() }
		m.ignored[s] = !m.isAlike || slices.ContainsFunc(s.Code.Frames, isInEdit) ||
			theirStatements[m.statementKey(side, s)] && slices.ContainsFunc(m.recompiled, isOwn)
	}
}

func offsetKey(_ int, s *site) string { return fmt.Sprint(s.Code.Function.Offset(s.Code.Address)) }

// statementKey is empty if the source is not known.
func (m *machine) statementKey(side int, s *site) (key string) {
	for _, frame := range s.Code.Frames {
		statements := m.sources[side].at(frame)
		if len(statements) == 0 {
			return ""
		}
		key += frame.Function + "\n" + statements[0].Text + "\n"
	}
	return key
}

// linkBy pairs, in order, the unmatched sites of a kind and a key that each side has equally often.
func (m *machine) linkBy(sites [2][]*site, key func(side int, s *site) string) {
	var byKey [2]map[[2]string][]*site
	for side := range sites {
		byKey[side] = map[[2]string][]*site{}
		for _, s := range filter(sites[side], isUnmatched) {
			if own := [2]string{key(side, s), string(s.Kind)}; own[0] != "" {
				byKey[side][own] = append(byKey[side][own], s)
			}
		}
	}
	for own, ours := range byKey[a] {
		if theirs := byKey[b][own]; len(theirs) == len(ours) {
			for i := range ours {
				link(ours[i], theirs[i], notChanged)
			}
		}
	}
}
