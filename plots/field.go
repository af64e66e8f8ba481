package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// sidePen gives the first side a broad line and the others fine, broken ones
// over it, so that all show where they coincide.
func (p *page) sidePen(side int) pen {
	if side == 0 {
		return pen{colour: p.sides[0], width: 3.5, radius: 4.5, marker: (*shape).dot}
	}
	dashes := [][]vg.Length{{5, 4}, {1.5, 3}, {9, 3, 1.5, 3}, {2, 7}}
	return pen{colour: p.sides[1+(side-1)%3], width: 1.5, dashes: dashes[(side-1)%len(dashes)], radius: 3, marker: (*shape).diamond}
}

func (p *page) fieldPanel(f *Field) panel {
	traces, keys := make([]trace, len(f.Sides)), make([]key, len(f.Sides))
	for i, side := range f.Sides {
		traces[i] = p.steps.reduce(side.Points, -math.MaxFloat64)
		keys[i] = key{side.Label, func(c draw.Canvas, x0, x1, y vg.Length) {
			p.sidePen(i).strokeLine(c, new(shape).line(x0, y, x1, y))
		}}
	}
	low, high := extent(traces...)
	chart := p.chartRow(140,
		func(height float64) scale { return valueScale(low, high, height) },
		func(c draw.Canvas, at projection) {
			if low > high {
				p.drawEmpty(c, "no values in these steps")
			}
			for i, t := range traces {
				p.sidePen(i).drawTrace(c, at, t)
			}
		})

	var remarks []string
	if low <= high && needsOffset(low, high) {
		remarks = append(remarks, fmt.Sprintf("The axis counts from %s.", number(low)))
	}
	if apart := p.steps.widestGap(f.Sides); apart > 0 && apart < high/100-low/100 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(apart, 'e', 1, 64), 64)
		remarks = append(remarks, fmt.Sprintf("The lines overlap, but are up to %s apart.", number(rounded)))
	}
	return func(spend budget) []row {
		// Without the remarks the chart would mislead, so they are never cut.
		return slices.Concat(p.headingRows(cmp.Or(clean(f.Path), "Value"), keys...),
			p.noteRows(f.Note, spend), p.noteRows(strings.Join(remarks, " "), budget{}), []row{chart})
	}
}

// widestGap is the largest difference between the first side and another, at
// the steps shown where both are finite.
func (a *stepAxis) widestGap(sides []Series) float64 {
	widest := 0.0
	for i := 1; i < len(sides); i++ {
		first := sides[0].Points
		for _, point := range sides[i].Points {
			for len(first) > 0 && first[0].Step < point.Step {
				first = first[1:]
			}
			if len(first) == 0 || first[0].Step != point.Step || !a.holds(point.Step) {
				continue
			}
			if gap := math.Abs(point.Value - first[0].Value); gap > widest && finite(point.Value) && finite(first[0].Value) {
				widest = gap
			}
		}
	}
	return widest
}
