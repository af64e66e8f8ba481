package plots

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// chartInset keeps markers and labels at the ends of a scale inside their row.
const chartInset = 8

// chartRow has a grid line and a label at each tick of a scale, which is chosen
// once the height is known, and then lets plot draw the values.
func (p *page) chartRow(ideal int, scaleFor func(height float64) scale, plot func(draw.Canvas, projection)) row {
	return row{least: 36, ideal: ideal, most: ideal * maxSize / 40, plotted: true, draw: func(c draw.Canvas) {
		height := c.Size().Y - 2*chartInset
		s := scaleFor(float64(height))
		y := func(place float64) vg.Length { return c.Min.Y + chartInset + vg.Length(place)*height }
		var grid shape
		for _, tick := range s.ticks {
			line := crisp(y(tick.Value))
			grid.line(c.Min.X, line, c.Max.X, line)
			p.small.draw(c, p.muted, c.Min.X-labelGap-p.small.width(tick.Label), y(tick.Value), tick.Label)
		}
		grid.stroke(c, p.grid, 1)
		plot(c, projection{p.steps, func(v float64) vg.Length { return y(s.place(v)) }})
	}}
}

// A pen is how a series is drawn.
type pen struct {
	colour color.NRGBA
	width  vg.Length
	dashes []vg.Length
	radius vg.Length // of a marker
	marker func(s *shape, at vg.Point, radius vg.Length) *shape
	// rim, if set, goes around each marker, to set it off from another side's under it.
	rim color.Color
}

func (p pen) strokeLine(c draw.Canvas, line *shape) {
	if p.dashes != nil {
		// A spike must not be lost between two dashes.
		line.stroke(c, translucent(p.colour, 0.55), 0.7)
	}
	line.stroke(c, p.colour, p.width, p.dashes...)
}

// drawTrace draws runs as lines, or as bands where they are noisy, with markers
// on lone points, and on all if there is room.
func (p pen) drawTrace(c draw.Canvas, at projection, t trace) {
	var lines, bands, markers, rims shape
	dots := dotGrid{}
	sparse, crowded := at.sparse(t), at.crowded(t)
	for _, r := range t {
		if at.noisy(r) {
			top, bottom := at.edges(r)
			lines.polyline(top...).polyline(bottom...)
			slices.Reverse(bottom)
			bands.polygon(append(top, bottom...)...)
			continue
		}
		points := at.line(r)
		if crowded && at.tooShort(r) {
			dots.addLine(points)
			continue
		}
		if len(points) > 1 {
			lines.polyline(points...)
		}
		if !crowded && (sparse || at.tooShort(r)) {
			for _, point := range points {
				p.marker(&markers, point, p.radius)
				p.marker(&rims, point, p.radius+1)
			}
		}
	}
	bands.fill(c, translucent(p.colour, 0.25))
	p.strokeLine(c, &lines)
	if p.rim != nil {
		rims.fill(c, p.rim)
	}
	markers.fill(c, p.colour)
	dots.shape(floor(p.width/2+0.5)).fill(c, p.colour)
}
