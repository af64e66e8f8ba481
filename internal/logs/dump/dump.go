// Package dump compares two text dumps of a game's state. It knows no engine.
//
// A dump is a tree of lines, by their indentation, braces, tags and headings (tree.go).
// The lines under each pair of headings are matched by their words and ids (match.go), and
// compared value by value (changes.go). A difference is a field whose path is made of
// the headings above it, and it is measured and ranked as a state's would be.
package dump

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"sync"

	"github.com/replayd/replayd/internal/logs/words"
	"github.com/replayd/replayd/replay/diverge"
)

// A Diff is how two dumps differ.
type Diff struct {
	diverge.Diff
	// Lines has the line of the first field in each dump. Where a dump lacks the field, it is a line nearby.
	Lines [2]int
	// NotState names what differs, but says only who wrote a dump, or when.
	NotState []string
	// Doubt names a value that differs, and may or may not be about the machine. With no fields, Lines are its.
	Doubt string
	// Unrelated is set if most lines have nothing like them in the other text. The fields then mean nothing.
	Unrelated bool
	// IsLog is set if most lines begin with the time or the level at which they were logged.
	IsLog bool
	// Renumbered is set if things that differ only in their ids were taken as the same.
	Renumbered bool
	// UnequalEnds is set if one text has many lines before the other begins or after it ends. They are left out.
	UnequalEnds bool
	// Incomplete is set if there are more differences than were looked at.
	Incomplete bool
}

// Names say what the user has said of the names of values.
type Names struct {
	// Counts is false for one to leave out. IsState is true for one that counts, whatever it looks like.
	Counts, IsState func(name string) bool
}

// Compare compares two dumps.
func Compare(a, b []byte, filter diverge.Filter, names Names) (Diff, error) {
	if max(len(a), len(b)) > math.MaxInt32 {
		return Diff{}, errors.New("a dump of 2 GiB or more cannot be compared; split it into smaller files")
	}
	if isDocument(a) && isDocument(b) {
		return compareJSON(a, b, filter, names)
	}
	c := comparer{names: names, doubtful: map[string][]change{}}
	var builders sync.WaitGroup
	for side, texts := range [2][2][]byte{{a, b}, {b, a}} {
		builders.Go(func() {
			text, isCut := withoutCutLine(texts[0], texts[1])
			lines := newTree(text, titleEnd(text, texts[1]))
			c.sides[side] = &parser{tree: lines, kinds: map[string]*kind{}, isCut: isCut}
			c.sides[side].findHeader()
		})
	}
	builders.Wait()
	c.compareUnder(&scope{parents: [2]int{-1, -1}, idLine: -1, isHead: true})
	c.dropCutEnd()
	doubt := c.judgeDoubtful()
	diff := Diff{
		Doubt: doubt, NotState: c.notState, Renumbered: c.renumbered,
		UnequalEnds: c.unequalEnds, Incomplete: len(c.changes) >= mostChanges,
	}
	isMostlyUnmatched := func(side int) bool { return 2*c.unmatched[side] >= len(c.sides[side].nodes) }
	diff.Unrelated = isMostlyUnmatched(0) && isMostlyUnmatched(1)
	diff.IsLog = c.sides[0].isLog() && c.sides[1].isLog()
	if doubt != "" {
		diff.Lines = c.linesOf(c.doubtful[doubt][0])
	}
	return diff, c.rank(&diff, filter)
}

func (c *comparer) linesOf(found change) [2]int {
	return [2]int{c.sides[0].lineNumber(found.nodes[0]), c.sides[1].lineNumber(found.nodes[1])}
}

func (t *tree) isLog() bool {
	const sample = 100
	clocks, lines := 0, min(len(t.nodes), sample)
	for i := range lines {
		if words.IsLogged(t.line(i)) {
			clocks++
		}
	}
	return 2*clocks > lines
}

func (t *tree) lineNumber(node int) int {
	if node >= len(t.nodes) {
		return 1
	}
	return 1 + bytes.Count(t.text[:t.nodes[node].start], []byte{'\n'})
}

// rank fills in the fields. Checksums come last, since they only follow from the rest.
func (c *comparer) rank(diff *Diff, filter diverge.Filter) error {
	byPath := map[string]change{}
	var lists [2][]diverge.Change
	for _, found := range c.changes {
		path := found.path.String()
		for n := 2; byPath[path].texts != [2]*string{}; n++ {
			path = extend(found.path, key("#"+strconv.Itoa(n))).String()
		}
		byPath[path] = found
		measured := diverge.Change{Path: path, Reordered: found.reordered}
		a, b := found.texts[0], found.texts[1]
		switch {
		case a == nil:
			measured.B = wholeAsJSON(*b)
		case b == nil:
			measured.A = wholeAsJSON(*a)
		default:
			measured.A, measured.B = asJSON(*a, *b)
		}
		if found.isChecksum {
			lists[1] = append(lists[1], measured)
		} else {
			lists[0] = append(lists[0], measured)
		}
	}
	for _, list := range lists {
		ranked, err := diverge.Rank(list, filter)
		if err != nil {
			return err
		}
		// A checksum differs whenever a field that is left out does.
		if diff.Filtered > 0 && len(diff.Fields) == 0 {
			break
		}
		diff.Fields = append(diff.Fields, ranked.Fields...)
		diff.Filtered += ranked.Filtered
	}
	for i := range diff.Fields {
		field := &diff.Fields[i]
		found := byPath[field.Path]
		field.A, field.B = found.texts[0], found.texts[1]
		if i == 0 {
			diff.Lines = c.linesOf(found)
		}
	}
	return nil
}
