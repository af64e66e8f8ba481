package statetree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/replayd/replayd/internal/base/jsontree"
)

func parse(t *testing.T, text string) *jsontree.Node {
	t.Helper()
	node, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func TestPage(t *testing.T) {
	tree := Tree{
		Before: parse(t, `{"items":[{"id":1,"v":1},{"id":2,"v":2}],"same":"NaN"}`),
		Now:    parse(t, `{"items":[{"id":2,"v":2},{"id":3,"v":3},{"id":1,"v":5}],"same":"NaN"}`),
	}
	for want, rows := range map[Range][]string{
		{}:                                    {"items array 3 true", "same number 0 false"},
		{Path: "items"}:                       {"[id=2] object 2 false", "[id=3] object 2 true", "[id=1] object 2 true"},
		{Path: "items", Offset: 1, Limit: 1}:  {"[id=3] object 2 true"},
		{Path: "items", Offset: 9}:            nil,
		{Path: "items[id=1]", Offset: 1}:      {"v number 0 true"},
		{Path: "items[id=7].gone", Offset: 0}: nil,
	} {
		page, err := tree.Page(want)
		var got []string
		for _, row := range page.Rows {
			got = append(got, fmt.Sprint(row.Name, " ", row.Type, " ", row.Children, " ", row.Changed))
		}
		if err != nil || !slices.Equal(got, rows) {
			t.Errorf("%+v gave %q, %v", want, got, err)
		}
	}
}

func TestNoAnswerGrowsWithTheState(t *testing.T) {
	long := `"` + strings.Repeat("é", 5000) + `"`
	tree := Tree{Now: parse(t, "["+strings.Repeat(long+",", 1200)+"1]")}
	page, err := tree.Page(Range{Limit: 1 << 30})
	if err != nil || page.Total != 1201 || len(page.Rows) != maxLimit || utf8.RuneCountInString(page.Rows[0].Value) > scalarLength+1 || !utf8.ValidString(page.Rows[0].Value) {
		t.Errorf("got %d of %d rows, %v", len(page.Rows), page.Total, err)
	}
	if found := tree.Search("É", []Range{{}})[0]; found.Total != 1200 || len(found.Rows) != defaultLimit {
		t.Errorf("found %d of %d", len(found.Rows), found.Total)
	}
}

func TestSearchIsPaged(t *testing.T) {
	tree := Tree{Now: parse(t, `{"v":[0,1,2,3,4],"w":5}`)}
	var got []string
	for _, page := range tree.Search("v", []Range{{Limit: 2}, {Offset: 2, Limit: 2}, {Offset: 4}, {Offset: 9}}) {
		got = append(got, fmt.Sprint(describe(page), " of ", page.Total))
	}
	if want := []string{"[v[0] v[1]] of 5", "[v[2] v[3]] of 5", "[v[4]] of 5", "[] of 5"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// describe gives each row's path, and both values if they differ.
func describe(page Page) (rows []string) {
	for _, row := range page.Rows {
		text := row.Path
		if d := row.Differs; d != nil {
			text += " " + *cmp.Or(d.A, new("-")) + " " + *cmp.Or(d.B, new("-"))
		}
		rows = append(rows, text)
	}
	return rows
}

func TestTwoSides(t *testing.T) {
	a := parse(t, `{"same":{"x":1,"y":2},"zero":0,"units":[{"id":1,"hp":5},{"id":2}],"order":[{"id":1},{"id":2}]}`)
	b := parse(t, `{"new":7,"same":{"y":2,"x":1.0},"zero":-0,
		"units":[{"id":3},{"id":1,"hp":6}],"order":[{"id":2},{"id":1}]}`)
	both, onlyB := Tree{Now: a, Also: b, A: a, B: b}, Tree{Now: b, A: a, B: b}
	page := func(tree Tree, want Range) Page {
		page, err := tree.Page(want)
		if err != nil {
			t.Fatal(err)
		}
		return page
	}
	for _, test := range []struct {
		got  Page
		want []string
	}{
		{page(both, Range{Limit: 2}), []string{"same", "zero 0 -0"}},
		{page(both, Range{Offset: 3}), []string{`order [{"id":1},{"id":2}] [{"id":2},{"id":1}]`, "new - 7"}},
		{page(both, Range{Path: "order"}), []string{"order[id=1]", "order[id=2]"}},
		{page(both, Range{Path: "units", Offset: 1}), []string{`units[id=2] {"id":2} -`, `units[id=3] - {"id":3}`}},
		{page(both, Range{Path: "units[id=3]"}), []string{"units[id=3].id - 3"}},
		{page(onlyB, Range{Path: "units[id=1]"}), []string{"units[id=1].id", "units[id=1].hp 5 6"}},
		{page(onlyB, Range{Path: "units[id=2]"}), nil},
		{page(Tree{Now: b, B: b}, Range{Limit: 1}), []string{"new"}},
		{page(Tree{B: b}, Range{}), nil},
		{both.Search("6", []Range{{}})[0], []string{"units[id=1].hp 5 6"}},
		{onlyB.Search("5", []Range{{}})[0], nil},
		{Tree{}.Search("x", []Range{{}})[0], nil},
	} {
		if got := describe(test.got); !slices.Equal(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
