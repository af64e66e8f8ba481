package blame

// A trace point shows where a wrong value passed, and not what computed it. Where the builds have
// sources of their own and nothing but points is traced, this file looks for the edit behind one.

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/replayd/replayd/internal/engine/tracing"
)

// A lineEdit is a run of lines that differ. It is in side b's source, unless the lines were removed.
type lineEdit struct {
	side        int
	file        string
	first, last int
}

func (e lineEdit) isIn(frame tracing.Frame) bool { return e.file == filepath.Clean(frame.File) }

func (e lineEdit) holds(frame tracing.Frame) bool {
	return e.isIn(frame) && e.first <= frame.Line && frame.Line <= e.last
}

// putEditsFirst takes the confirmation from a trace point whose own line is the same in two builds that were edited.
// An edit on the way to the point then comes first. One elsewhere comes after it, since it may never have run.
func (inv *investigation) putEditsFirst(origin *Origin, point *difference) {
	if inv.isFlaky || inv.machine != nil || slices.ContainsFunc(inv.sides[b].sites.list, (*site).hasSource) {
		return
	}
	stacks := [2][]tracing.Frame{point.pointStack(a), point.pointStack(b)}
	edits := editsAround(stacks)
	if len(edits) == 0 || slices.ContainsFunc(edits, func(e lineEdit) bool { return e.holds(stacks[b][0]) }) {
		return
	}

	atPoint := origin.Suspect
	var suspects []Suspect
	for i, near := range editsOnTheWay(edits, stacks) {
		if !slices.Contains(edits, near.lineEdit) {
			continue // Its function is on the stack more than once.
		}
		suspect := inv.describeEdit(near.lineEdit, near.stack[0], point.step)
		suspect.Why += fmt.Sprintf(" It is on the way to the trace point %q, whose values differ.", point.site().Label)
		suspects = append(suspects, suspect)
		edits = filter(edits, func(e lineEdit) bool { return e != near.lineEdit })
		if i == 0 {
			origin.Stack = inv.shortenStack(near.stack)
		}
	}
	suspects = append(suspects[:min(len(suspects), mostSuspects-1)], atPoint)
	for _, e := range edits[:min(len(edits), mostSuspects-len(suspects))] {
		suspect := inv.describeEdit(e, tracing.Frame{File: e.file, Line: e.first}, point.step)
		suspect.Why += " No trace point shows whether it ran."
		suspects = append(suspects, suspect)
	}
	suspects = append(suspects, origin.Others...)
	origin.Suspect, origin.Others = suspects[0], suspects[1:min(len(suspects), mostSuspects)]
	origin.Confirmed = false
}

func (inv *investigation) describeEdit(e lineEdit, frame tracing.Frame, step int) Suspect {
	return Suspect{
		Step: step, Frame: inv.shorten(frame), Side: sideNames[e.side], Source: sourceLine(frame), A: "ran", B: "ran",
		Why: [2]string{"Only side a has this code.", "The line was edited."}[e.side],
	}
}

// pointStack returns the frames of one side's pass through a trace point, if the trace has them.
func (d *difference) pointStack(side int) []tracing.Frame {
	if d.site().Kind != tracing.Point || d.events[side] <= 0 {
		return nil
	}
	return tracing.FramesOf(d.segment.traces[side].siteOf(d.events[side] - 1).Frames)
}

// editsAround compares the sources in the folders that two stacks come through.
func editsAround(stacks [2][]tracing.Frame) (edits []lineEdit) {
	compared := map[string]bool{}
	for i := range min(len(stacks[a]), len(stacks[b])) {
		before, after := stacks[a][i], stacks[b][i]
		folder := filepath.Dir(after.File)
		if before.Function != after.Function || filepath.Dir(before.File) == folder || compared[folder] {
			continue
		}
		compared[folder] = true
		entries, _ := os.ReadDir(folder) // A folder that is gone shows no edits.
		for _, entry := range entries {
			name := entry.Name()
			if filepath.Ext(name) == filepath.Ext(after.File) && !strings.HasSuffix(name, "_test.go") {
				paths := [2]string{filepath.Join(filepath.Dir(before.File), name), filepath.Join(folder, name)}
				edits = append(edits, compareFiles(paths)...)
			}
		}
	}
	return edits
}

var lineComment = regexp.MustCompile(`//[^"]*$|^\s*//.*`)

// compareFiles ignores spacing, blank lines and line comments.
func compareFiles(paths [2]string) (edits []lineEdit) {
	var code [2][]string
	var numbers [2][]int
	for side, path := range paths {
		for i, line := range sourceLines(path) {
			if text := strings.Join(strings.Fields(lineComment.ReplaceAllString(line, "")), ""); text != "" {
				code[side], numbers[side] = append(code[side], text), append(numbers[side], i+1)
			}
		}
		if len(code[side]) == 0 {
			return nil
		}
	}
	for _, gap := range lcs.DiffLines(code[a], code[b]) {
		side, lines := b, numbers[b][gap.ReplStart:gap.ReplEnd]
		if len(lines) == 0 {
			side, lines = a, numbers[a][gap.Start:gap.End]
		}
		edits = append(edits, lineEdit{side, paths[side], lines[0], lines[len(lines)-1]})
	}
	return edits
}

// A nearEdit is in a function of a stack. Its own stack starts at its line.
type nearEdit struct {
	lineEdit
	stack []tracing.Frame
}

// editsOnTheWay returns the edits at the calls of a stack, and then those above the calls in their functions.
func editsOnTheWay(edits []lineEdit, stacks [2][]tracing.Frame) []nearEdit {
	var atCalls, above []nearEdit
	for depth := range min(len(stacks[a]), len(stacks[b])) {
		for _, e := range slices.Backward(edits) {
			stack := slices.Clone(stacks[e.side][depth:])
			switch call := stack[0]; {
			case e.holds(call):
				atCalls = append(atCalls, nearEdit{e, stack})
			case e.isIn(call) && e.last < call.Line && e.first >= functionStart(call):
				stack[0].Line = e.first
				above = append(above, nearEdit{e, stack})
			}
		}
	}
	return append(atCalls, above...)
}

// functionStart returns the nearest line above a frame that names its function, or else the frame's own.
func functionStart(frame tracing.Frame) int {
	name := frame.Function[strings.LastIndexAny(frame.Function, ".:")+1:]
	lines := sourceLines(frame.File)
	for line := min(frame.Line, len(lines)); line >= 1 && name != ""; line-- {
		if strings.Contains(lines[line-1], " "+name+"(") {
			return line
		}
	}
	return frame.Line
}
