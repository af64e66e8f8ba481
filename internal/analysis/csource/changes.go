package csource

import (
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Change is a statement that differs between two versions of a file.
type Change struct {
	// Old is nil if the statement was added, and New if it was removed.
	Old, New *Statement
	// Line is the first that differs. It is New's, if there is one.
	Line    int
	IsMoved bool
	Block   *Block
}

// A Block is a run of differing statements, before and after. The changes in it share it.
type Block struct {
	Old, New []*Statement
	// KeepsOuterNames says that it uses the same functions, globals and members as before.
	KeepsOuterNames bool
}

func outerNames(statements []*Statement) map[string]bool {
	names := map[string]bool{}
	for _, s := range statements {
		for i, t := range s.tokens {
			isType := isName(s.word(i + 1))
			if isName(t.text) && !isType && s.nameAt(i).owner == nil {
				names[t.text] = true
			}
		}
	}
	return names
}

// Compare ignores comments, formatting, and braces around statements.
func Compare(before, after *File) (changes []Change) {
	// A removal is an old statement, and the changes that stand in its place.
	type removal struct {
		Change
		from, to int
	}
	var removed []removal
	for _, gap := range lcs.DiffLines(texts(before), texts(after)) {
		old, added := before.Statements[gap.Start:gap.End], after.Statements[gap.ReplStart:gap.ReplEnd]
		block := &Block{old, added, maps.Equal(outerNames(old), outerNames(added))}
		first := len(changes)
		for _, s := range added {
			changes = append(changes, Change{New: s, Line: s.First, Block: block})
		}
		for _, s := range old {
			if !pairWithLikest(s, changes[first:]) {
				change := Change{Old: s, Line: s.First, Block: block}
				removed = append(removed, removal{change, first, len(changes)})
			}
		}
	}
	for _, r := range removed {
		isAdded := func(c Change) bool { return c.Old == nil }
		isSame := func(c Change) bool { return isAdded(c) && c.New.Text == r.Old.Text }
		if moved := slices.IndexFunc(changes, isSame); moved >= 0 {
			changes[moved].Old, changes[moved].IsMoved = r.Old, true
		} else if replacing := slices.IndexFunc(changes[r.from:r.to], isAdded); replacing >= 0 {
			changes[r.from+replacing].Old = r.Old
		} else {
			changes = append(changes, r.Change)
		}
	}
	return changes
}

func texts(f *File) []string {
	all := make([]string, len(f.Statements))
	for i, s := range f.Statements {
		all[i] = s.Text
	}
	return all
}

// pairWithLikest makes a statement the old form of the added one that starts most like it, if any does.
func pairWithLikest(old *Statement, added []Change) bool {
	var likest *Change
	longest := 0
	for i, c := range added {
		shared := 0
		for shared < len(c.New.tokens) && c.New.word(shared) == old.word(shared) {
			shared++
		}
		if c.Old == nil && shared > longest {
			likest, longest = &added[i], shared
		}
	}
	if likest == nil {
		return false
	}
	likest.Old, likest.IsMoved = old, old.Text == likest.New.Text
	if !likest.IsMoved {
		likest.Line = likest.New.tokens[min(longest, len(likest.New.tokens)-1)].line
	}
	return true
}
