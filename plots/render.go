package plots

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	defaultWidth = 960
	minWidth     = 280
	maxSize      = 8192
	// maxStep is the last step that a viewer's float64 holds exactly.
	maxStep = 1 << 53
)

// Render draws a figure to w and says where its steps are. It writes nothing
// if the figure or the options are invalid. It is safe for concurrent use, and
// the same arguments give the same bytes.
//
// A picture is 280 to 8192 pixels wide and at most 8192 high. Where the height
// is short, lanes are folded together, then captions and the rows of events go;
// if the panels still do not fit, the error gives the height they need, unless
// [Options.Grow] is set.
func Render(w io.Writer, figure Figure, options Options) (Layout, error) {
	options.Format = cmp.Or(options.Format, SVG)
	options.Theme = cmp.Or(options.Theme, Light)
	options.Width = cmp.Or(options.Width, defaultWidth)
	if err := cmp.Or(options.check(), figure.check()); err != nil {
		return Layout{}, err
	}
	page := newPage(figure, options)
	rows, height, err := page.arrange(options.Height, options.Grow)
	if err != nil {
		return Layout{}, err
	}

	// One of gonum's points is one pixel, in both formats.
	var layout Layout
	if options.Format == PNG {
		canvas := vgimg.NewWith(vgimg.UseWH(px(options.Width), px(height)), vgimg.UseDPI(int(vg.Inch)))
		layout = page.draw(draw.NewCanvas(canvas, px(options.Width), px(height)), rows)
		err = writePNG(w, canvas)
	} else {
		canvas := vgsvg.New(px(options.Width), px(height))
		layout = page.draw(draw.New(canvas), rows)
		err = writeSVG(w, canvas, layout)
	}
	if err != nil {
		return Layout{}, fmt.Errorf("writing the plot: %w", err)
	}
	return layout, nil
}

func (o Options) check() error {
	switch {
	case o.Format != SVG && o.Format != PNG:
		return fmt.Errorf("unknown plot format %q: use %s or %s", o.Format, SVG, PNG)
	case o.Theme != Light && o.Theme != Dark:
		return fmt.Errorf("unknown plot theme %q: use %s or %s", o.Theme, Light, Dark)
	case o.Width < minWidth || o.Width > maxSize:
		return fmt.Errorf("plot width %d is out of range: use %d to %d pixels", o.Width, minWidth, maxSize)
	case o.Height < 0 || o.Height > maxSize:
		return fmt.Errorf("plot height %d is out of range: use up to %d pixels, or 0 to suit the panels",
			o.Height, maxSize)
	}
	return nil
}

func (f Figure) check() error {
	switch {
	case f.From > f.To:
		return fmt.Errorf("cannot plot steps %d to %d: the first is after the last", f.From, f.To)
	case int64(f.From) < -maxStep || int64(f.To) > maxStep:
		return fmt.Errorf("cannot plot steps %d to %d: steps end at 2^53", f.From, f.To)
	case f.Timeline == nil && f.Spread == nil && f.Field == nil:
		return errors.New("nothing to plot: the figure has no panel")
	case f.Spread != nil && f.Spread.Measure > Checksums:
		return fmt.Errorf("cannot plot the spread: unknown measure %d", f.Spread.Measure)
	}
	return nil
}
