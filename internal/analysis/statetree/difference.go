package statetree

import "github.com/replayd/replayd/internal/base/jsontree"

// A Difference is what each side has at a row's path, as in [Row.Value]. It is null where a side has nothing.
type Difference struct {
	A *string `json:"a"`
	B *string `json:"b"`
}

func valueOf(node *jsontree.Node) *string {
	if node == nil {
		return nil
	}
	return new(shorten(node))
}

// same goes by value, as a diff does: 1 is 1.0, and the order of keys does not count. Either node may be nil.
func same(a, b *jsontree.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Text == b.Text:
		return true
	case !isContainer(a) && !isContainer(b):
		return jsontree.SameScalar(a, b)
	case a.Kind != b.Kind || len(a.Children) != len(b.Children):
		return false
	}
	members := childFinder{node: b}
	for i := range a.Children {
		own, other := &a.Children[i], &b.Children[i]
		if own.Key != other.Key {
			other = members.find(i, jsontree.Segment{By: jsontree.ByKey, Name: own.Key})
		}
		if !same(own, other) {
			return false
		}
	}
	return true
}
