package plots

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const leastLane = 13

// A strip is a lane reduced to one status for each column of pixels.
type strip struct {
	label   string
	side    Side
	part    bool
	columns []Status
	// firstDiffers is over the whole lane, so that zooming keeps the same lanes.
	firstDiffers int
}

func (a *stepAxis) reduceLane(lane Lane) strip {
	s := strip{label: lane.Label, side: lane.Side, part: lane.Part, firstDiffers: math.MaxInt}
	s.columns = make([]Status, a.columns())
	painted := [Differs + 1]int{-1, -1, -1, -1} // the last column of each status
	for i, span := range lane.Spans {
		if span.Status == Differs {
			s.firstDiffers = min(s.firstDiffers, span.From)
		}
		first, last := max(span.From, a.from), min(span.To, a.to)
		if first > last || span.Status > Differs {
			continue
		}
		column := a.column(last)
		if column == painted[span.Status] {
			continue
		}
		painted[span.Status] = column
		least := 1
		gapBefore := i == 0 || lane.Spans[i-1].To < span.From-1
		gapAfter := i+1 == len(lane.Spans) || lane.Spans[i+1].From-1 > span.To
		if gapBefore && gapAfter {
			least = 3 // a lone checksum
		} else if span.Status == Differs {
			least = 2
		}
		start, end := a.cover(first, last, least)
		for x := start; x < end; x++ {
			s.columns[x] = max(s.columns[x], span.Status)
		}
	}
	return s
}

// foldStrips merges strips into a last one until limit are left. It spares the
// sides, then the parts that differ first.
func foldStrips(strips []strip, limit int) []strip {
	if len(strips) <= limit {
		return strips
	}
	limit = max(limit, 1)
	order := make([]int, len(strips))
	for i := range order {
		order[i] = i
	}
	rank := func(i int) int {
		if !strips[i].part {
			return math.MinInt
		}
		return strips[i].firstDiffers
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	spared, folded := order[:limit-1], order[limit-1:]
	rest := strip{label: fmt.Sprintf("%d more", len(folded)), part: true}
	rest.columns = make([]Status, len(strips[0].columns))
	for _, i := range folded {
		for x, status := range strips[i].columns {
			rest.columns[x] = max(rest.columns[x], status)
		}
	}
	slices.Sort(spared)
	var kept []strip
	for _, i := range spared {
		kept = append(kept, strips[i])
	}
	return append(kept, rest)
}

func (p *page) timelinePanel(t *Timeline) panel {
	strips := make([]strip, len(t.Lanes))
	for i, lane := range t.Lanes {
		strips[i] = p.steps.reduceLane(lane)
	}
	var events []row
	if len(t.Inputs) > 0 {
		events = append(events, p.inputRow(t.Inputs))
	}
	if len(t.Keyframes) > 0 {
		events = append(events, p.eventRow("keyframes", func(c draw.Canvas, y vg.Length) {
			p.drawDiamonds(c, t.Keyframes, y, p.muted)
		}))
	}
	pins := p.steps.reduceMarks(t.Marks)
	return func(detail detailLevel) []row {
		rows := p.headingRows("Checksums", append(p.sideKeys(strips), p.statusKeys(strips)...)...)
		for _, s := range foldStrips(strips, detail.lanes) {
			rows = append(rows, p.laneRow(s))
		}
		if len(strips) == 0 {
			rows = append(rows, plottedRow(22, func(c draw.Canvas) { p.drawEmpty(c, "no checksums") }))
		}
		if detail.bare {
			return rows
		}
		rows = append(rows, events...)
		if len(t.Marks) > 0 {
			rows = append(rows, p.markRow(pins, detail))
		}
		return rows
	}
}

func plottedRow(height int, draw func(draw.Canvas)) row {
	r := fixedRow(height, draw)
	r.plotted = true
	return r
}

// bar is how a status looks in a lane whose tallest bar is full. Heights are
// even, so that bars centred on a pixel boundary are sharp.
func (p *page) bar(status Status, full vg.Length) (color.Color, vg.Length) {
	even := func(height vg.Length) vg.Length { return 2 * floor(height/2+0.25) }
	switch status {
	case Differs:
		return p.differs, even(full)
	case Matches:
		return p.matches, even(full * 0.6)
	default:
		return p.unpaired, even(full * 0.3)
	}
}

func (p *page) drawNoData(c draw.Canvas, x0, x1, y vg.Length) {
	new(shape).line(x0, y+0.5, x1, y+0.5).stroke(c, p.rule, 1, 1, 2)
}

// sideKeys name the lanes that have only a letter beside them.
func (p *page) sideKeys(strips []strip) (keys []key) {
	for _, s := range strips {
		if s.side.letter() != "" {
			swatch := func(c draw.Canvas, _, x1, y vg.Length) { p.drawLetter(c, s.side, x1, y) }
			keys = append(keys, key{s.label, swatch})
		}
	}
	return keys
}

func (p *page) statusKeys(strips []strip) []key {
	status := func(label string, status Status) key {
		return key{label, func(c draw.Canvas, x0, x1, y vg.Length) {
			colour, height := p.bar(status, 12)
			new(shape).line(x0, y, x1, y).stroke(c, colour, height)
		}}
	}
	shown := func(status Status) bool {
		return slices.ContainsFunc(strips, func(s strip) bool { return slices.Contains(s.columns, status) })
	}
	keys := []key{status("matches", Matches), status("differs", Differs)}
	if shown(Unpaired) {
		keys = append(keys, status("unpaired", Unpaired))
	}
	if shown(0) {
		keys = append(keys, key{"no data", p.drawNoData})
	}
	return keys
}

func (p *page) laneRow(s strip) row {
	r := row{least: leastLane, ideal: 24, most: 48, plotted: true}
	face, ink := p.body, p.ink
	if s.part {
		r.ideal, r.most = 16, 30
		face, ink = p.small, p.muted
	}
	r.draw = func(c draw.Canvas) {
		y := floor(c.Center().Y)
		full := min(c.Size().Y-3, c.Size().Y*0.76)
		if s.side.letter() != "" {
			p.drawLetter(c, s.side, p.steps.left-labelGap, y)
		} else {
			p.gutterLabel(c, face, ink, y, s.label)
		}
		if slices.Contains(s.columns, 0) {
			p.drawNoData(c, c.Min.X, c.Max.X, y)
		}
		for status := Unpaired; status <= Differs; status++ {
			colour, height := p.bar(status, full)
			stretches(c, s.columns, status, y).stroke(c, colour, height)
		}
	}
	return r
}

// stretches is a level line over each run of columns that hold value.
func stretches[T comparable](c draw.Canvas, columns []T, value T, y vg.Length) *shape {
	var s shape
	for x := 0; x < len(columns); x++ {
		start := x
		for x < len(columns) && columns[x] == value {
			x++
		}
		if x > start {
			s.line(c.Min.X+px(start), y, c.Min.X+px(x), y)
		}
	}
	return &s
}

// occupied says which columns hold any of the steps.
func (a *stepAxis) occupied(steps []int) []bool {
	columns := make([]bool, a.columns())
	for _, step := range steps {
		if a.holds(step) {
			columns[a.column(step)] = true
		}
	}
	return columns
}

func (p *page) eventRow(label string, events func(c draw.Canvas, y vg.Length)) row {
	return row{least: leastLane, ideal: 16, most: 20, plotted: true, draw: func(c draw.Canvas) {
		y := floor(c.Center().Y)
		p.gutterLabel(c, p.small, p.muted, y, label)
		events(c, y)
	}}
}

func (p *page) inputRow(steps []int) row {
	return p.eventRow("inputs", func(c draw.Canvas, y vg.Length) {
		columns := p.steps.occupied(steps)
		if p.steps.cell() >= 3 { // room for bolder ticks
			for x := 1; x < len(columns); x++ {
				columns[x-1] = columns[x-1] || columns[x]
			}
		}
		stretches(c, columns, true, y).stroke(c, p.muted, 8)
	})
}

// drawDiamonds marks steps, with a bar for those too close to tell apart.
func (p *page) drawDiamonds(c draw.Canvas, steps []int, y vg.Length, colour color.Color) {
	const radius = 3.5
	var columns []vg.Length
	for x, occupied := range p.steps.occupied(steps) {
		if occupied {
			columns = append(columns, c.Min.X+px(x)+0.5)
		}
	}
	var marks shape
	for near := range split(columns, func(left, right vg.Length) bool { return right-left <= 4 }) {
		x0, x1 := near[0], near[len(near)-1]
		marks.polygon(pt(x0-radius, y), pt(x0, y-radius), pt(x1, y-radius),
			pt(x1+radius, y), pt(x1, y+radius), pt(x0, y+radius))
	}
	marks.fill(c, colour)
}
