package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/base/jsontree"
)

// An UnknownFieldError is a key that an expression reads, and that its value does not have.
type UnknownFieldError struct {
	// Field is as the expression has it.
	Field string
	// Suggestion is what may be meant, or "".
	Suggestion string
	// Impossible is set if the value is of a kind that has no keys, so that no other step will have this one.
	Impossible bool
}

func (e *UnknownFieldError) Error() string { return "there is no " + e.Field }

// lengthNames are what other languages call len.
var lengthNames = []string{"length", "len", "size", "count"}

func meansLength(name string) bool { return slices.Contains(lengthNames, strings.ToLower(name)) }

// unknownKey describes a key that none of some values has. Their name is "" if they are computed.
// It returns nil if they are all null, which says nothing about the keys that they have at other steps.
func unknownKey(parents []any, parentName, key string) *UnknownFieldError {
	parents = slices.DeleteFunc(parents, func(parent any) bool { return parent == nil })
	if len(parents) == 0 {
		return nil
	}
	spell := func(key string) string { return parentName + spellSegment(jsontree.Segment{Name: key}) }
	keys := map[string]any{}
	hasObject := false
	for _, parent := range parents {
		object, isObject := asObject(parent)
		maps.Copy(keys, object)
		hasObject = hasObject || isObject
	}
	unknown := &UnknownFieldError{Field: spell(key), Impossible: !hasObject}
	if near, found := nearestName(key, slices.Sorted(maps.Keys(keys))); found {
		unknown.Suggestion = spell(near)
	} else if meansLength(key) {
		unknown.Suggestion = "len(" + cmp.Or(parentName, "...") + ")"
	}
	return unknown
}

// nearestName returns the name that a word is most likely a slip for. One character in three may be wrong.
func nearestName(word string, names []string) (nearest string, found bool) {
	letters := []rune(strings.ToLower(word))
	mostEdits := (len(letters) + 1) / 3
	for _, name := range names {
		edits := editDistance(letters, []rune(strings.ToLower(name)))
		if edits <= mostEdits {
			nearest, found = name, true
			mostEdits = edits - 1
		}
	}
	return nearest, found
}

// editDistance counts the characters to add, remove, replace or swap with a neighbour to turn a into b.
func editDistance(a, b []rune) int {
	// Each row has the distances from one start of a to every start of b.
	var twoBack, previous []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = previous[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = 1 + min(twoBack[j-2], previous[j], row[j-1])
			default:
				row[j] = 1 + min(previous[j-1], previous[j], row[j-1])
			}
		}
		twoBack, previous = previous, row
	}
	return previous[len(b)]
}
