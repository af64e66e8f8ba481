package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (p *page) fieldPanel(f *Field) panel {
	pens := p.pens(f.Sides)
	keys := make([]key, len(f.Sides))
	for i, side := range f.Sides {
		keys[i] = key{side.Label, pens[i].drawSwatch}
		if letter := side.Side.letter(); letter != "" {
			keys[i].label = letter + ": " + side.Label
		}
	}
	values := p.steps.fieldValues(f.Sides)
	differing, widest := p.steps.differences(f.Sides)
	above := p.nonFiniteRows(f.Sides, math.Inf(1), "+∞")
	below := p.nonFiniteRows(f.Sides, math.Inf(-1), "−∞")
	below = append(below, p.nonFiniteRows(f.Sides, math.NaN(), "NaN")...)
	empty := "no values in these steps"
	if len(above)+len(below) > 0 {
		empty = "no finite values in these steps"
	}
	chart := p.chartRow(140,
		func(height float64) scale { return valueScale(values.low, values.high, values.origin != "", height) },
		func(c draw.Canvas, at projection) {
			if values.low > values.high {
				p.drawEmpty(c, empty)
			}
			for i, t := range values.traces {
				pens[i].drawTrace(c, at, t)
			}
		})
	// The chart cannot show a difference of less than a pixel, so a row marks the steps that have one.
	plotted := slices.Concat(above, []row{chart}, below, p.trackRows("differs", p.muted, [][]int{differing}, p.differs))

	var remarks []string
	if values.origin != "" {
		remarks = append(remarks, fmt.Sprintf("The axis counts from %s.", values.origin))
	}
	if widest > 0 && widest < values.high/100-values.low/100 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(widest, 'e', 1, 64), 64)
		remarks = append(remarks, fmt.Sprintf("The sides overlap, but are up to %s apart.", number(rounded)))
	}
	return func(detail detailLevel) []row {
		// Without the remarks the chart would mislead, so they are never cut.
		return slices.Concat(p.headingRows(cmp.Or(clean(f.Path), "Value"), keys...),
			p.noteRows(f.Note, detail), p.noteRows(strings.Join(remarks, " "), detailLevel{}), plotted)
	}
}

func (p pen) drawSwatch(c draw.Canvas, x0, x1, y vg.Length) {
	p.strokeLine(c, new(shape).line(x0, y, x1, y))
	p.marker(new(shape), pt((x0+x1)/2, y), p.radius).fill(c, p.colour)
}

// nonFiniteRows mark the steps at which a side has a value that the chart has
// no place for. There is one row, with a track for each side, or none.
func (p *page) nonFiniteRows(sides []Series, value float64, label string) []row {
	tracks := make([][]int, len(sides))
	colours := make([]color.Color, len(sides))
	for i, pen := range p.pens(sides) {
		tracks[i] = p.steps.stepsWith(sides[i].Points, value)
		colours[i] = pen.colour
	}
	return p.trackRows(label, p.ink, tracks, colours...)
}

// trackRows mark each track's steps in its colour. There is one row, or none if there are no steps.
func (p *page) trackRows(label string, ink color.Color, tracks [][]int, colours ...color.Color) []row {
	if !slices.ContainsFunc(tracks, func(steps []int) bool { return len(steps) > 0 }) {
		return nil
	}
	const track = 6
	return []row{plottedRow(len(tracks)*track+8, func(c draw.Canvas) {
		middle := floor(c.Center().Y)
		p.gutterLabel(c, p.small, ink, middle, label)
		for i, steps := range tracks {
			y := middle + px(len(tracks)-1-2*i)*track/2
			stretches(c, p.steps.covered(steps), true, y).stroke(c, colours[i], track)
		}
	})}
}

// stepsWith returns the steps shown whose point has a value, which may be NaN.
func (a *stepAxis) stepsWith(points []Point, value float64) (steps []int) {
	for _, point := range points {
		if sameFloat(point.Value, value) && a.holds(point.Step) {
			steps = append(steps, point.Step)
		}
	}
	return steps
}

// covered says which columns the steps take, when each is at least two pixels wide.
func (a *stepAxis) covered(steps []int) []bool {
	columns := make([]bool, a.columns())
	for stretch := range split(steps, func(before, step int) bool { return step == before+1 }) {
		start, end := a.cover(stretch[0], stretch[len(stretch)-1], 2)
		for x := start; x < end; x++ {
			columns[x] = true
		}
	}
	return columns
}
