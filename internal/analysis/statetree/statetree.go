// Package statetree cuts a state into the rows that a viewer shows, so that a
// state of any size costs only what is on screen. It knows nothing of targets.
package statetree

import (
	"cmp"
	"iter"

	"github.com/replayd/replayd/internal/base/jsontree"
	"github.com/replayd/replayd/internal/base/plain"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
	// A container's value is only a preview; a long string gets more room.
	previewLength = 120
	scalarLength  = 2000
)

// A Range asks for some of one container's children.
type Range struct {
	// Path is empty for the state itself.
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty"`
	// Limit is 100 by default, and 1000 at most.
	Limit int `json:"limit,omitempty"`
}

// A Page answers a [Range] or a search.
type Page struct {
	Path   string `json:"path"`
	Offset int    `json:"offset"`
	// Total counts all the children or matches. It is 0 if the path is not in the state.
	Total int   `json:"total"`
	Rows  []Row `json:"rows"`
}

// A Row is one field.
type Row struct {
	Path string `json:"path"`
	// Name is the last part of Path.
	Name string `json:"name"`
	// Type is null, boolean, number, string, array or object. NaN and the
	// infinities are numbers.
	Type string `json:"type"`
	// Value is the JSON text, digit for digit, cut short with … if it is long.
	Value    string `json:"value"`
	Children int    `json:"children"`
	// Changed is true if the field, or one inside it, was different a step earlier.
	Changed bool `json:"changed"`
	// Previous is what a changed field that is no container was then, if it was there.
	Previous *string `json:"previous,omitempty"`
	// Differs is present if two sides are compared, and the field or one inside it is not the same on both.
	Differs *Difference `json:"differs,omitempty"`

	// Node is the field, and Segment leads to it from its container.
	Node    *jsontree.Node   `json:"-"`
	Segment jsontree.Segment `json:"-"`
}

// RowOf returns the row of a value that has no path and no earlier value.
func RowOf(node *jsontree.Node) Row { return Tree{}.row(field{now: node}) }

// A Tree is a state, and what it is set against. Any of its members may be nil.
type Tree struct {
	Now *jsontree.Node
	// Before is the state a step earlier.
	Before *jsontree.Node
	// Also is another state, whose fields are listed where Now lacks them.
	Also *jsontree.Node
	// A and B are the states of two sides. With both, the rows say where they differ.
	A, B *jsontree.Node
}

// A field is what each of a tree's states has at one path.
type field struct {
	path                    jsontree.Path
	now, before, also, a, b *jsontree.Node
}

func (t Tree) field(path jsontree.Path) field {
	find := func(root *jsontree.Node) *jsontree.Node {
		if root == nil {
			return nil
		}
		return root.Find(path)
	}
	return field{path, find(t.Now), find(t.Before), find(t.Also), find(t.A), find(t.B)}
}

// node returns the value to show, or nil if the field is not listed.
func (f field) node() *jsontree.Node { return cmp.Or(f.now, f.also) }

// segments lead to the children that are listed.
func (f field) segments() []jsontree.Segment {
	if f.now == nil || f.also == nil {
		return segmentsOf(f.node())
	}
	segments := f.now.Segments()
	own := childFinder{node: f.now}
	for i, segment := range f.also.Segments() {
		if own.find(i, segment) == nil {
			segments = append(segments, segment)
		}
	}
	return segments
}

// children yields the children at some of the field's segments, from an offset on.
// A child's path is valid until the next is yielded.
func (f field) children(segments []jsontree.Segment, offset int) iter.Seq[field] {
	return func(yield func(field) bool) {
		now, before, also := childFinder{node: f.now}, childFinder{node: f.before}, childFinder{node: f.also}
		a, b := childFinder{node: f.a}, childFinder{node: f.b}
		for i := offset; i < len(segments); i++ {
			at := segments[i]
			child := field{
				path: append(f.path, at),
				now:  now.find(i, at), before: before.find(i, at), also: also.find(i, at),
				a: a.find(i, at), b: b.find(i, at),
			}
			if !yield(child) {
				return
			}
		}
	}
}

// Page returns the rows of one range.
func (t Tree) Page(want Range) (Page, error) {
	page := Page{Path: want.Path, Offset: max(want.Offset, 0), Rows: []Row{}}
	path, err := jsontree.ParsePath(want.Path)
	if err != nil {
		return page, err
	}
	container := t.field(path)
	if container.node() == nil {
		return page, nil
	}
	if len(path) == 0 && !isContainer(container.node()) {
		page.Total = 1
		page.Rows = []Row{t.row(container)}
		return page, nil
	}
	segments := container.segments()
	page.Total = len(segments)
	page.Rows = t.rows(container.children(segments, page.Offset), limit(want.Limit))
	return page, nil
}

// Rows returns up to count children of the container at a path, which must be in the state.
func (t Tree) Rows(path jsontree.Path, offset, count int) []Row {
	container := t.field(path)
	return t.rows(container.children(container.segments(), max(offset, 0)), count)
}

func (t Tree) rows(fields iter.Seq[field], count int) []Row {
	rows := []Row{}
	for f := range fields {
		if len(rows) >= count {
			break
		}
		rows = append(rows, t.row(f))
	}
	return rows
}

func (t Tree) row(f field) Row {
	node := f.node()
	row := Row{Path: f.path.String(), Type: node.Kind.String(), Value: shorten(node), Children: len(node.Children)}
	row.Node = node
	if len(f.path) > 0 {
		row.Segment = f.path[len(f.path)-1]
		row.Name = jsontree.Path{row.Segment}.String()
	}
	if _, isNumber := node.Float(); isNumber {
		row.Type = jsontree.Number.String()
	}
	row.Changed = t.Before != nil && f.now != nil && (f.before == nil || f.before.Text != node.Text)
	if row.Changed && f.before != nil && !isContainer(node) {
		row.Previous = new(shorten(f.before))
	}
	if t.A != nil && t.B != nil && !same(f.a, f.b) {
		row.Differs = &Difference{A: valueOf(f.a), B: valueOf(f.b)}
		row.Children = len(f.segments())
	}
	return row
}

func isContainer(node *jsontree.Node) bool {
	return node.Kind == jsontree.Array || node.Kind == jsontree.Object
}

func shorten(node *jsontree.Node) string {
	if isContainer(node) {
		return plain.Cut(node.Text, previewLength)
	}
	return plain.Cut(node.Text, scalarLength)
}

func segmentsOf(node *jsontree.Node) []jsontree.Segment {
	if node == nil {
		return nil
	}
	return node.Segments()
}

// A childFinder looks up the children of a node, which may be nil.
type childFinder struct {
	node     *jsontree.Node
	segments []jsontree.Segment
	// places is made only once a child is not at its likely place.
	places map[jsontree.Segment]int
}

// find returns the child at a segment, or nil. It is likely to be the i-th.
func (c *childFinder) find(i int, segment jsontree.Segment) *jsontree.Node {
	if c.node == nil {
		return nil
	}
	if c.segments == nil {
		c.segments = c.node.Segments()
	}
	if i < len(c.segments) && c.segments[i] == segment {
		return &c.node.Children[i]
	}
	if c.places == nil {
		c.places = make(map[jsontree.Segment]int, len(c.segments))
		for place, each := range c.segments {
			c.places[each] = place
		}
	}
	if place, has := c.places[segment]; has {
		return &c.node.Children[place]
	}
	return nil
}

func limit(asked int) int {
	if asked <= 0 {
		return defaultLimit
	}
	return min(asked, maxLimit)
}
