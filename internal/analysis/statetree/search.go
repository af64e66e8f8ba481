package statetree

import (
	"strings"

	"github.com/replayd/replayd/internal/base/jsontree"
)

// Search finds the fields, other than containers, whose path or value holds every word
// of the text, in any case. It returns a page of them for each range, whose path is not used.
func (t Tree) Search(text string, ranges []Range) []Page {
	words := strings.Fields(strings.ToLower(text))
	pages := make([]Page, len(ranges))
	for i, want := range ranges {
		pages[i] = Page{Offset: max(want.Offset, 0), Rows: []Row{}}
	}
	total := 0
	t.field(nil).visitLeaves(func(leaf field) {
		if !leaf.matches(words) {
			return
		}
		for i := range pages {
			if page := &pages[i]; total >= page.Offset && len(page.Rows) < limit(ranges[i].Limit) {
				page.Rows = append(page.Rows, t.row(leaf))
			}
		}
		total++
	})
	for i := range pages {
		pages[i].Total = total
	}
	return pages
}

func (f field) visitLeaves(visit func(field)) {
	segments := f.segments()
	if len(segments) == 0 && f.node() != nil {
		visit(f)
	}
	for child := range f.children(segments, 0) {
		child.visitLeaves(visit)
	}
}

func (f field) matches(words []string) bool {
	text := strings.ToLower(f.path.String() + " " + textOf(f.now) + " " + textOf(f.also))
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func textOf(node *jsontree.Node) string {
	if node == nil {
		return ""
	}
	return node.Text
}
