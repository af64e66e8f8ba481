package blame

// How a line is found in machine code
//
// The compiler's hooks show blocks and comparisons, and not the arithmetic between them. So a
// trace seldom differs at the guilty line, and no value can be replaced to test one. Instead:
//
//  1. machine_sites.go matches the sites of the two builds, and notes how each went in earlier steps.
//  2. machine_leads.go lists the lines that could make two runs differ: edits, and reads of a clock
//     or the like. machine_edits.go finds edits in the sources, and machine_code.go does without them.
//     machine_blocks.go finds the sites that show that a line ran.
//  3. machine_effect.go finds the effect: the first thing in the divergent step that differs at a site
//     that had always agreed. A comparison just before it that had differed for longer is its cause.
//  4. machine_history.go finds when the cause began to differ, and when each lead last ran.
//  5. machine_rank.go orders the leads, and machine_report.go words them.

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/replayd/replayd/internal/analysis/csource"
	"github.com/replayd/replayd/internal/engine/symbols"
)

// A machine is the part of an investigation that is about machine code.
type machine struct {
	*investigation
	// last has the traces of the step at which the sides parted.
	last *segment
	// periods has the first step of each digest.
	periods []int
	// pasts has each site's sum for the periods in which it ran.
	pasts map[*site]map[int]uint64
	// firstDifferences has the periods in which some site began to differ.
	firstDifferences map[int]bool
	// functions has each side's that ran, with their sites in the order of their addresses.
	functions [2]map[*symbols.Function][]*site
	sources   [2]*sources
	// changes are those between the comparedFiles, of which each side has a version of its own.
	changes       []csource.Change
	comparedFiles map[string]bool
	// isAlike is false for builds by other compilers or with other options.
	isAlike bool
	// twins are the functions of the same name and shape, and recompiled those of the same name only.
	twins, recompiled [][2]*symbols.Function
	// ignored has the sites whose traces cannot be compared.
	ignored map[*site]bool

	// effect and cause may be nil. The cause is a difference at side b's causeSite, if a trace has one.
	effect, cause *difference
	causeSite     *site
	// isCauseAtEffect is set if the cause also differed just before the effect.
	isCauseAtEffect bool
	// partedAt has each side's event at the effect, or else the end of its trace.
	partedAt [2]int
	// onset is the step since which the cause has differed, or else the divergent one.
	onset int
}

// newMachine returns nil unless both sides have sites in machine code.
func (inv *investigation) newMachine(earlier []digests) *machine {
	m := &machine{investigation: inv, last: inv.segments[0], ignored: map[*site]bool{}}
	inv.noteUnreadableModules()
	for i, s := range inv.sides {
		m.functions[i] = sitesByFunction(s.sites.list)
	}
	if len(m.functions[a]) == 0 || len(m.functions[b]) == 0 {
		if len(m.functions[a])+len(m.functions[b]) > 0 {
			inv.note("noTrace", "Only one side has traced machine code. Build both with %s.", traceOptions)
		}
		return nil
	}
	m.readPasts(earlier)
	return m
}

const traceOptions = "-g -DREPLAYD_TRACE -fsanitize-coverage=trace-pc,trace-cmp"

func (inv *investigation) noteUnreadableModules() {
	unreadable := inv.sides[a].target.Unreadable()
	maps.Copy(unreadable, inv.sides[b].target.Unreadable())
	for _, path := range slices.Sorted(maps.Keys(unreadable)) {
		inv.note("noDebugInfo", "The code of %s has no lines, since %v. Build it with -g, and do not strip it. "+
			"On macOS, run dsymutil on it.", filepath.Base(path), unreadable[path])
	}
}

func (inv *investigation) hasPoints() bool {
	isPoint := func(s *site) bool { return s.Label != "" }
	return slices.ContainsFunc(slices.Concat(inv.sides[a].sites.list, inv.sides[b].sites.list), isPoint)
}

// judge takes what the trace points have shown, if there are any.
func (m *machine) judge(ctx context.Context, atPoints finding) (*Origin, error) {
	m.sources = readSources(m.functions)
	m.compareSources()
	m.matchSites()
	if err := m.ignoreNoise(ctx); err != nil {
		return nil, err
	}
	leads := m.findLeads()
	m.findEffect(filter(leads, (*lead).isEdit))
	if err := m.traceLeads(ctx, leads); err != nil {
		return nil, err
	}
	return m.reportLeads(ctx, m.rank(leads), atPoints)
}

var lastName = regexp.MustCompile(`(\w+)(\[[^]]*\])*$`)

// fieldNames returns the names that the source probably has for the fields that differ.
func (m *machine) fieldNames() (names []string) {
	for _, field := range m.fields {
		if found := lastName.FindStringSubmatch(field.Path); found != nil && !slices.Contains(names, found[1]) {
			names = append(names, found[1])
		}
	}
	return names
}
