package plots

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	headingHeight = 18
	swatchWidth   = 18
	keyGap        = 12
	maxKeyWidth   = 440
	// maxKeyLines keeps a legend of very many sides from taking the page.
	maxKeyLines = 4
)

// A key is one entry of a legend. Its swatch is drawn from x0 to x1.
type key struct {
	label  string
	swatch func(c draw.Canvas, x0, x1, y vg.Length)
}

func (p *page) textWidth() vg.Length { return px(p.width - 2*margin) }

func (p *page) textRow(face typeface, colour color.Color, height int, line string) row {
	return fixedRow(height, func(c draw.Canvas) { face.draw(c, colour, margin, c.Center().Y, line) })
}

func (p *page) titleRows(detail detailLevel) []row {
	var rows []row
	if title := p.title.fit(p.figure.Title, p.textWidth()); title != "" && !detail.bare {
		rows = append(rows, p.textRow(p.title, p.ink, 24, title))
	}
	if !detail.terse {
		for _, line := range p.body.wrap(p.figure.Subtitle, p.textWidth(), 3) {
			rows = append(rows, p.textRow(p.body, p.muted, 16, line))
		}
	}
	return rows
}

func (p *page) noteRows(note string, detail detailLevel) []row {
	limit := 5
	if detail.terse {
		limit = 1
	}
	var rows []row
	for _, line := range p.small.wrap(note, p.textWidth(), limit) {
		rows = append(rows, p.textRow(p.small, p.muted, 14, line))
	}
	if len(rows) > 0 {
		rows = append(rows, gap(4))
	}
	return rows
}

// headingRows name a panel. The legend goes beside the name if both fit, else below.
func (p *page) headingRows(name string, keys ...key) []row {
	name = p.bold.fit(name, p.textWidth())
	rows := []row{p.textRow(p.bold, p.ink, headingHeight, name)}
	lines := p.legendLines(keys)
	if len(lines) == 1 {
		if start := p.steps.right - p.legendWidth(lines[0]); start >= margin+p.bold.width(name)+keyGap {
			heading := rows[0].draw
			rows[0].draw = func(c draw.Canvas) {
				heading(c)
				p.drawLegend(c, start, lines[0])
			}
			return rows
		}
	}
	for _, line := range lines[:min(len(lines), maxKeyLines)] {
		rows = append(rows, fixedRow(16, func(c draw.Canvas) { p.drawLegend(c, margin, line) }))
	}
	return rows
}

func (p *page) legendLines(keys []key) [][]key {
	var lines [][]key
	for _, k := range keys {
		k.label = p.small.fit(k.label, min(p.textWidth()-swatchWidth-4, maxKeyWidth))
		last := len(lines) - 1
		if last < 0 || p.legendWidth(lines[last])+keyGap+p.keyWidth(k) > p.textWidth() {
			lines = append(lines, nil)
			last = last + 1
		}
		lines[last] = append(lines[last], k)
	}
	return lines
}

func (p *page) keyWidth(k key) vg.Length { return swatchWidth + 4 + floor(p.small.width(k.label)+1) }

func (p *page) legendWidth(keys []key) vg.Length {
	width := px(-keyGap)
	for _, k := range keys {
		width += p.keyWidth(k) + keyGap
	}
	return width
}

func (p *page) drawLegend(c draw.Canvas, x vg.Length, keys []key) {
	for _, k := range keys {
		k.swatch(c, x, x+swatchWidth, c.Center().Y)
		p.small.draw(c, p.muted, x+swatchWidth+4, c.Center().Y, k.label)
		x += p.keyWidth(k) + keyGap
	}
}

// drawEmpty says why a row shows nothing.
func (p *page) drawEmpty(c draw.Canvas, why string) {
	why = p.small.fit(why, c.Size().X)
	width := p.small.width(why)
	centre := c.Center()
	new(shape).box(centre.X-width/2-4, centre.Y-7, centre.X+width/2+4, centre.Y+7).fill(c, p.paper)
	p.small.draw(c, p.muted, centre.X-width/2, centre.Y, why)
}
