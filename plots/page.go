package plots

import (
	"fmt"
	"image/color"
	"slices"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin     = 12
	edgeMargin = 6 // above the first row and below the last
	labelGap   = 8 // between the gutter's labels and the data
	// minGutter holds any value label, so that zooming never moves the data area.
	minGutter = 74
	// Lanes fold when there are more than usualLanes and no height is given,
	// and down to fewLanes before the charts are squeezed to their least.
	usualLanes = 16
	fewLanes   = 6
)

// A page is a figure being drawn: a stack of rows over one axis of steps.
type page struct {
	palette
	figure                   Figure
	width                    int
	steps                    *stepAxis
	title, bold, body, small typeface
}

// A row is a strip of the page. It draws on a canvas as wide as the data area,
// and may reach into the gutter on the left.
type row struct {
	least, ideal, most int // heights
	// plotted rows lie on the axis of steps, over its grid and the divergence.
	plotted bool
	draw    func(draw.Canvas)
}

func fixedRow(height int, draw func(draw.Canvas)) row {
	return row{least: height, ideal: height, most: height, draw: draw}
}

// gap is an empty row that closes up on a short page.
func gap(height int) row {
	return row{least: height / 4, ideal: height, most: height, draw: func(draw.Canvas) {}}
}

// A detailLevel says how much a page shows.
type detailLevel struct {
	lanes int
	terse bool // no subtitle, and one line for each note and for the marks
	bare  bool // no title, inputs, keyframes or marks
}

func newPage(figure Figure, options Options) *page {
	p := &page{
		palette: palettes[options.Theme],
		figure:  figure,
		width:   options.Width,
		title:   sans(15, xfont.WeightBold),
		bold:    sans(12, xfont.WeightBold),
		body:    sans(12, xfont.WeightNormal),
		small:   sans(11, xfont.WeightNormal),
	}
	gutter, widest := px(minGutter), px(min(p.width*3/10, 220))
	if figure.Timeline != nil {
		for _, lane := range figure.Timeline.Lanes {
			// A side with a letter has its label in the legend.
			if lane.Side.letter() == "" {
				gutter = max(gutter, floor(p.body.width(p.body.fit(lane.Label, widest)))+1+margin+labelGap)
			}
		}
	}
	p.steps = &stepAxis{
		from: figure.From, to: figure.To,
		left: min(gutter, widest), right: px(p.width - margin),
		labels: p.small,
	}
	return p
}

// arrange chooses the rows, sets each one's ideal to its height, and returns
// the page's height. Until the rows fit a given height it gives up detail, in this
// order: many lanes, long captions, all but three lanes, and then the title and events.
func (p *page) arrange(height int, grow bool) ([]row, int, error) {
	var lanes int
	if p.figure.Timeline != nil {
		lanes = len(p.figure.Timeline.Lanes)
	}
	panels := p.panels()
	if height == 0 {
		rows := p.rows(panels, detailLevel{lanes: usualLanes})
		_, ideal := heights(rows)
		return rows, ideal, nil
	}

	detail := detailLevel{lanes: min(lanes, height/leastLane)}
	rows := p.rows(panels, detail)
	fold := func(excess, floor int) {
		detail.lanes = max(floor, detail.lanes-(excess+leastLane-1)/leastLane)
		rows = p.rows(panels, detail)
	}
	if least, ideal := heights(rows); detail.lanes > fewLanes && (2*least+ideal)/3 > height {
		fold((2*least+ideal)/3-height, fewLanes)
	}
	if least, _ := heights(rows); least > height {
		detail.terse = true
		rows = p.rows(panels, detail)
	}
	if least, _ := heights(rows); least > height {
		fold(least-height, 3)
	}
	if least, _ := heights(rows); least > height {
		detail.bare = true
		rows = p.rows(panels, detail)
	}
	least, _ := heights(rows)
	if least > height && !grow {
		return nil, 0, fmt.Errorf("plot height %d is too small: these panels need at least %d pixels", height, least)
	}
	height = max(height, least)
	share(rows, height)
	return rows, height, nil
}

func heights(rows []row) (least, ideal int) {
	least, ideal = 2*edgeMargin, 2*edgeMargin
	for _, r := range rows {
		least, ideal = least+r.least, ideal+r.ideal
	}
	return least, ideal
}

// share shrinks or stretches the rows to height, each in proportion to its slack.
func share(rows []row, height int) {
	_, ideal := heights(rows)
	change := height - ideal
	slack := func(r row) int {
		if change < 0 {
			return r.ideal - r.least
		}
		return r.most - r.ideal
	}
	total := 0
	for _, r := range rows {
		total += slack(r)
	}
	left := min(change, total)
	for i, r := range rows {
		if slack(r) > 0 {
			part := left * slack(r) / total
			rows[i].ideal += part
			left, total = left-part, total-slack(r)
		}
	}
}

// A panel holds data already reduced to pixels, and lays it out at a level of detail.
type panel func(detailLevel) []row

func (p *page) panels() []panel {
	var panels []panel
	if p.figure.Timeline != nil {
		panels = append(panels, p.timelinePanel(p.figure.Timeline))
	}
	if p.figure.Spread != nil {
		panels = append(panels, p.spreadPanel(p.figure.Spread))
	}
	if p.figure.Field != nil {
		panels = append(panels, p.fieldPanel(p.figure.Field))
	}
	return panels
}

func (p *page) rows(panels []panel, detail detailLevel) []row {
	rows := p.titleRows(detail)
	for _, panel := range panels {
		if len(rows) > 0 {
			rows = append(rows, gap(10))
		}
		rows = append(rows, panel(detail)...)
	}
	if p.figure.Divergence != nil {
		rows = slices.Insert(rows, slices.IndexFunc(rows, func(r row) bool { return r.plotted }), p.flagRow())
	}
	return append(rows, p.stepRow())
}

func (p *page) draw(c draw.Canvas, rows []row) Layout {
	layout := Layout{
		Width: p.width, Height: int(c.Max.Y),
		Left: float64(p.steps.left), Right: float64(p.steps.right),
		From: p.steps.from, To: p.steps.to,
	}
	new(shape).box(0, 0, c.Max.X, c.Max.Y).fill(c, p.paper)
	top := edgeMargin
	for _, r := range rows {
		strip := c
		strip.Min = pt(p.steps.left, c.Max.Y-px(top+r.ideal))
		strip.Max = pt(p.steps.right, c.Max.Y-px(top))
		if r.plotted {
			if layout.Top == 0 {
				layout.Top = float64(top)
			}
			layout.Bottom = float64(top + r.ideal)
			p.drawStepGrid(strip)
			p.drawDivergence(strip)
		}
		r.draw(strip)
		top += r.ideal
	}
	return layout
}

// gutterLabel names a row, against the left edge of the data.
func (p *page) gutterLabel(c draw.Canvas, face typeface, colour color.Color, y vg.Length, label string) {
	end := p.steps.left - labelGap
	label = face.fit(label, end-margin)
	face.draw(c, colour, end-face.width(label), y, label)
}
