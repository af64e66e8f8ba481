package compare

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/replayd/replayd/replay"
)

// How many rows of inputs, and of marks, are listed before a step and from it on.
const (
	rowsBefore = 30
	rowsAfter  = 70
)

// PairedInputs are the inputs and marks of two files around a step.
type PairedInputs struct {
	Step  int          `json:"step"`
	Sides [2]InputSide `json:"sides"`
	// Inputs and Marks rise by step. Those of one step are paired in their order.
	Inputs []InputRow `json:"inputs"`
	Marks  []InputRow `json:"marks"`
}

// An InputSide says which inputs a file has.
type InputSide struct {
	// Total counts all of them.
	Total int `json:"total"`
	// HasStep is false if the file does not reach the step, or is a log.
	HasStep bool `json:"hasStep"`
}

// An InputRow is an input's JSON text, or a mark's text, on each side. It is null where a side has none.
type InputRow struct {
	Step int `json:"step"`
	// Index is the row's place within its step.
	Index int     `json:"index"`
	A     *string `json:"a"`
	B     *string `json:"b"`
	// Differs is false also where only one side can tell, as past the end of the other.
	Differs bool `json:"differs"`
}

// InputsAt pairs the inputs and marks of two files around a step.
func InputsAt(a, b File, step int) PairedInputs {
	result := PairedInputs{Step: step}
	for i, file := range []File{a, b} {
		result.Sides[i] = InputSide{len(file.Recording.Inputs()), file.Log == nil && file.hasStep(step)}
	}
	// The inputs of a file's last step lead to no state in it, so they may not have been written.
	runsFrom := func(file File, step int) bool { return file.Log == nil && file.hasStep(step) && file.hasStep(step+1) }

	var from, to int
	result.Inputs, from, to = pairAround(inputsOf(a.Recording), inputsOf(b.Recording), step)
	for i, row := range result.Inputs {
		if row.A != nil && row.B != nil {
			result.Inputs[i].Differs = !sameJSON([]byte(*row.A), []byte(*row.B))
		} else {
			result.Inputs[i].Differs = runsFrom(a, row.Step) && runsFrom(b, row.Step)
		}
	}
	marks, _, _ := pairAround(marksOf(a.Recording), marksOf(b.Recording), step)
	result.Marks = slices.DeleteFunc(marks, func(row InputRow) bool { return row.Step < from || row.Step > to })
	return result
}

// An eventList is a file's inputs or its marks, rising by step.
type eventList struct {
	count int
	step  func(i int) int
	text  func(i int) string
}

func inputsOf(recording *replay.Recording) eventList {
	inputs := recording.Inputs()
	step := func(i int) int { return inputs[i].Step }
	return eventList{len(inputs), step, func(i int) string { return string(inputs[i].Payload) }}
}

func marksOf(recording *replay.Recording) eventList {
	marks := slices.Clone(recording.Marks())
	slices.SortStableFunc(marks, func(a, b replay.Mark) int { return cmp.Compare(a.Step, b.Step) })
	step := func(i int) int { return marks[i].Step }
	return eventList{len(marks), step, func(i int) string { return marks[i].Text }}
}

// search returns the place of the first event at or after a step.
func (l eventList) search(step int) int {
	return sort.Search(l.count, func(i int) bool { return l.step(i) >= step })
}

// at returns the text of one of a step's events, or nil.
func (l eventList) at(step, index int) *string {
	if i := l.search(step) + index; i < l.count && l.step(i) == step {
		return new(l.text(i))
	}
	return nil
}

// pairAround returns the rows nearest to a step. Outside the steps from and to, some may have been left out.
func pairAround(a, b eventList, step int) (rows []InputRow, from, to int) {
	var before, after []InputRow
	for _, list := range []eventList{a, b} {
		middle := list.search(step)
		for i := max(middle-rowsBefore, 0); i < min(middle+rowsAfter, list.count); i++ {
			row := InputRow{Step: list.step(i), Index: i - list.search(list.step(i))}
			if i < middle {
				before = append(before, row)
			} else {
				after = append(after, row)
			}
		}
	}
	before, after = sortedRows(before), sortedRows(after)
	from, to = math.MinInt, math.MaxInt
	if len(before) >= rowsBefore {
		before = before[len(before)-rowsBefore:]
		from = before[0].Step
	}
	if len(after) >= rowsAfter {
		after = after[:rowsAfter]
		to = after[rowsAfter-1].Step
	}
	rows = []InputRow{}
	for _, row := range slices.Concat(before, after) {
		row.A, row.B = a.at(row.Step, row.Index), b.at(row.Step, row.Index)
		rows = append(rows, row)
	}
	return rows, from, to
}

// sortedRows has each place once.
func sortedRows(rows []InputRow) []InputRow {
	slices.SortFunc(rows, func(a, b InputRow) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), cmp.Compare(a.Index, b.Index))
	})
	return slices.Compact(rows)
}
