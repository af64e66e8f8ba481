package blame

// This file makes leads of the statements that differ between two builds' sources, and
// notes what their machine code says in their favour.

import (
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/analysis/csource"
	"github.com/replayd/replayd/internal/engine/symbols"
)

// compareSources finds the changes, and the files of which both sides have a version of their own.
func (m *machine) compareSources() {
	m.comparedFiles = map[string]bool{}
	for _, after := range m.sources[b].list() {
		before := m.sources[a].counterpart(after.Path, m.sources[b].functions[after.Path])
		if before != nil && before.Path != after.Path {
			m.comparedFiles[before.Path], m.comparedFiles[after.Path] = true, true
			m.changes = append(m.changes, csource.Compare(before, after)...)
		}
	}
}

func (m *machine) sourceEdits(finders [2]*finder) (leads []*lead) {
	unchanged, compilesAlike := m.unchangedFunctions(), alikeChanges(finders)
	for _, change := range m.changes {
		side, statement, why := b, change.New, wasEdited
		switch {
		case change.New == nil:
			side, statement, why = a, change.Old, wasAddedOrRemoved
		case change.Old == nil:
			why = wasAddedOrRemoved
		case change.IsMoved:
			why = wasMoved
		}
		l := &lead{reason: why, compilesAlike: m.isAlike && why != wasMoved && compilesAlike(change)}
		code := finders[side].codeOf(statement)
		isChanged := func(c stretch) bool { return !unchanged(c.function) }
		// Instructions do not show a table or a text, nor what the linker has put at an address.
		showsInCode := len(code) > 0 && !strings.ContainsAny(statement.Text, `{"`) && change.Block.KeepsOuterNames
		l.compilesSame = showsInCode && !slices.ContainsFunc(code, isChanged)
		leads = finders[side].add(leads, l, statement, change.Line)
	}
	return leads
}

// unchangedFunctions returns a test for those that have the very same instructions in both builds.
func (m *machine) unchangedFunctions() func(*symbols.Function) bool {
	twins, known := map[*symbols.Function]*symbols.Function{}, map[*symbols.Function]bool{}
	for _, pair := range m.twins {
		twins[pair[a]], twins[pair[b]] = pair[b], pair[a]
	}
	return func(f *symbols.Function) bool {
		if _, isKnown := known[f]; !isKnown && twins[f] != nil {
			own := f.Instructions()
			known[f] = own != nil && slices.Equal(own, twins[f].Instructions())
		}
		return known[f]
	}
}

// alikeChanges returns a test for a statement that has the operations that it had, or whose block of edits does.
// The block is for a statement that was split in two, or joined with another.
func alikeChanges(finders [2]*finder) func(csource.Change) bool {
	areAlike := func(before, after []*csource.Statement) bool {
		own := operationsOf(finders[b].codeOf(after...))
		return own != "" && own == operationsOf(finders[a].codeOf(before...))
	}
	known := map[*csource.Block]bool{}
	return func(change csource.Change) bool {
		if _, isKnown := known[change.Block]; !isKnown {
			known[change.Block] = areAlike(change.Block.Old, change.Block.New)
		}
		isEdited := change.Old != nil && change.New != nil
		return known[change.Block] ||
			isEdited && areAlike([]*csource.Statement{change.Old}, []*csource.Statement{change.New})
	}
}
