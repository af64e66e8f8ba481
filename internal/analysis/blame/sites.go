package blame

// How the sites of two builds are matched
//
// Lines move whenever a file is edited, so sites are matched by their text. Within each
// function, a diff of the two lists of sites pairs most of them. Of the rest, those with the
// same text have moved, and those that stand in the same gap with the same slot were edited.
// Whatever is left is in one build only.

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/replayd/replayd/internal/engine/tracing"
)

// A change says how a site differs from the other build's source.
type change int

const (
	notChanged change = iota
	edited
	moved
	// oneSided is a site that the other build does not have.
	oneSided
)

type site struct {
	tracing.Site
	// partner is the same site in the other build, or nil.
	partner    *site
	change     change
	ranEarlier bool
}

// hasSource reports whether the site is one of a list that covers the source, whether it ran or not.
func (s *site) hasSource() bool {
	return s.Kind == tracing.Statement || s.Kind == tracing.Computed || s.Kind == tracing.Result
}

// statement returns the id of the statement that the site is or is in, if there is one.
func (s *site) statement() string {
	if s.Kind == tracing.Statement {
		return s.ID
	}
	return s.Parent
}

// isDeclaration reports whether skipping the site leaves a variable with no value.
func (s *site) isDeclaration() bool { return strings.HasPrefix(s.Slot, "declare ") }

func (s *site) content() string { return s.purpose() + "\n" + s.Text }

func (s *site) purpose() string { return string(s.Kind) + " " + s.Slot }

// A siteTable has one side's sites.
type siteTable struct {
	list []*site
	byID map[string]*site
}

func (t *siteTable) add(described []tracing.Site) {
	for _, description := range described {
		t.get(description.ID).Site = description
	}
}

// get makes a site with no kind for an id that the target has not described.
func (t *siteTable) get(id string) *site {
	if t.byID == nil {
		t.byID = map[string]*site{}
	}
	if t.byID[id] == nil {
		t.byID[id] = &site{Site: tracing.Site{ID: id}}
		t.list = append(t.list, t.byID[id])
	}
	return t.byID[id]
}

func link(x, y *site, how change) {
	x.partner, y.partner = y, x
	x.change, y.change = how, how
}

// match gives the sites their partners.
func match(tableA, tableB *siteTable) {
	for _, s := range tableA.list {
		if theirs := tableB.byID[s.ID]; theirs != nil && s.Kind == tracing.Point {
			link(s, theirs, notChanged)
		}
	}
	lists := [2][]*site{filter(tableA.list, (*site).hasSource), filter(tableB.list, (*site).hasSource)}
	var gaps [][2][]*site
	for _, function := range groupByFunction(lists) {
		unmatched := linkInOrder(function, (*site).content, notChanged)
		linkAnywhere(function, moved)
		gaps = append(gaps, unmatched...)
	}
	// This finds a function that was renamed, or code that went into another.
	linkAnywhere(lists, notChanged)
	for _, gap := range gaps {
		gap = [2][]*site{filter(gap[a], isUnmatched), filter(gap[b], isUnmatched)}
		linkInOrder(gap, (*site).purpose, edited)
	}
	for _, s := range filter(slices.Concat(lists[:]...), isUnmatched) {
		s.change = oneSided
	}
	for _, s := range lists[a] {
		switch {
		case s.change == edited:
			pointAtEdit(s, s.partner)
		case s.change == notChanged && hasOtherParent(s, tableA, tableB):
			link(s, s.partner, moved)
		}
	}
}

// hasOtherParent reports whether a statement of side a's went into a block that both builds have, or out of one.
func hasOtherParent(s *site, tableA, tableB *siteTable) bool {
	if s.Kind != tracing.Statement || s.Function != s.partner.Function {
		return false
	}
	ours, theirs := tableA.sharedParent(s), tableB.sharedParent(s.partner)
	return ours == nil && theirs != nil || ours != nil && ours.partner != theirs
}

// sharedParent returns the innermost statement around a site that the other build has too, or nil.
func (t *siteTable) sharedParent(s *site) *site {
	// A faulty target may describe parents that lead in a circle.
	for range t.list {
		if s = t.byID[s.Parent]; s == nil || s.partner != nil {
			return s
		}
	}
	return nil
}

// pointAtEdit moves sites that span lines to the line of the first word in which they differ.
func pointAtEdit(x, y *site) {
	wordsX, wordsY := strings.Split(x.Text, " "), strings.Split(y.Text, " ")
	shared := 0
	for shared < min(len(wordsX), len(wordsY)) && wordsX[shared] == wordsY[shared] {
		shared++
	}
	for _, s := range []*site{x, y} {
		if shared < len(s.Lines) {
			s.Line = s.Lines[shared]
		}
	}
}

func isUnmatched(s *site) bool { return s.partner == nil }

// groupByFunction keeps functions of one name apart by their file's name, if both builds have about as much
// of that function in such a file. They may not, since a bundle's code is in other files when it has a source map.
func groupByFunction(lists [2][]*site) (groups [][2][]*site) {
	keyOf := func(s *site) [2]string { return [2]string{s.Function, filepath.Base(s.File)} }
	counts := [2]map[[2]string]int{{}, {}}
	for side, list := range lists {
		for _, s := range list {
			counts[side][keyOf(s)]++
		}
	}
	indexes := map[[2]string]int{}
	for side, list := range lists {
		for _, s := range list {
			key := keyOf(s)
			if counts[a][key] > 2*counts[b][key] || counts[b][key] > 2*counts[a][key] {
				key[1] = ""
			}
			if _, known := indexes[key]; !known {
				indexes[key] = len(groups)
				groups = append(groups, [2][]*site{})
			}
			groups[indexes[key]][side] = append(groups[indexes[key]][side], s)
		}
	}
	return groups
}

// linkInOrder pairs the sites that a diff of their keys finds in both lists, and returns the stretches between them.
func linkInOrder(lists [2][]*site, key func(*site) string, how change) (gaps [][2][]*site) {
	var keys [2][]string
	for side, list := range lists {
		for _, s := range list {
			keys[side] = append(keys[side], key(s))
		}
	}
	end := lcs.Diff{Start: len(lists[a]), End: len(lists[a]), ReplStart: len(lists[b]), ReplEnd: len(lists[b])}
	atA, atB := 0, 0
	for _, diff := range append(lcs.DiffLines(keys[a], keys[b]), end) {
		for i := range diff.Start - atA {
			link(lists[a][atA+i], lists[b][atB+i], how)
		}
		gaps = append(gaps, [2][]*site{lists[a][diff.Start:diff.End], lists[b][diff.ReplStart:diff.ReplEnd]})
		atA, atB = diff.End, diff.ReplEnd
	}
	return gaps
}

// linkAnywhere pairs unmatched sites of a text that each side has equally often.
func linkAnywhere(lists [2][]*site, how change) {
	var byContent [2]map[string][]*site
	for side, list := range lists {
		byContent[side] = map[string][]*site{}
		for _, s := range filter(list, isUnmatched) {
			byContent[side][s.content()] = append(byContent[side][s.content()], s)
		}
	}
	for content, ours := range byContent[a] {
		if theirs := byContent[b][content]; len(theirs) == len(ours) {
			for i := range ours {
				link(ours[i], theirs[i], how)
			}
		}
	}
}
