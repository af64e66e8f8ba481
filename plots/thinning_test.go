package plots

import (
	"image"
	"image/color"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/replayd/replayd/internal/dev/simtest"
)

// rowsOf lists the rows of the data area where column x has exactly a colour.
func rowsOf(picture image.Image, layout Layout, x int, colour color.NRGBA) []int {
	var rows []int
	for y := int(layout.Top); y < int(layout.Bottom); y++ {
		if is(picture, x, y, colour) {
			rows = append(rows, y)
		}
	}
	return rows
}

func TestOneDifferingStepIsNeverHidden(t *testing.T) {
	skipUnderRace(t)
	simtest.Property(t, func(t *rapid.T) {
		from := rapid.IntRange(0, 1000).Draw(t, "from")
		to := from + rapid.OneOf(rapid.IntRange(0, 2000), rapid.IntRange(1e6, 1e7)).Draw(t, "length")
		step := from + int(math.Round(float64(to-from)*float64(rapid.IntRange(0, 997).Draw(t, "place"))/997))
		theme := rapid.SampledFrom([]Theme{Light, Dark}).Draw(t, "theme")
		figure := Figure{From: from, To: to, Timeline: &Timeline{Lanes: []Lane{{
			Spans: []Span{{from - 5, step - 1, Matches}, {step, step, Differs}, {step + 1, to + 5, Matches}},
		}}}}
		if rapid.Bool().Draw(t, "flagged") {
			figure.Divergence = &Divergence{step, step}
		}
		data, layout := render(t, figure, Options{Format: PNG, Theme: theme, Width: rapid.IntRange(280, 500).Draw(t, "width")})
		picture, y := decode(t, data), int(layout.Top+layout.Bottom)/2
		if x := int(centre(layout, step)); !is(picture, x, y, palettes[theme].differs) {
			t.Fatalf("the pixel at %d,%d is %v", x, y, picture.At(x, y))
		}
		differing := 0
		for x := int(layout.Left); x < int(layout.Right); x++ {
			if is(picture, x, y, palettes[theme].differs) {
				differing++
			} else if !is(picture, x, y, palettes[theme].matches) {
				t.Fatalf("the pixel at %d,%d neither matches nor differs", x, y)
			}
		}
		if cell := (layout.Right - layout.Left) / float64(to-from+1); differing < 2 || float64(differing) > max(2, cell+1) {
			t.Errorf("a step of %.2f pixels differs over %d", cell, differing)
		}
	})
}

func TestLoneChecksumsAndFoldedLanesShow(t *testing.T) {
	figure := manyParts(0)
	figure.To, figure.Spread, figure.Divergence = 1_000_000, nil, nil
	for range 50 {
		figure.Timeline.Lanes = append(figure.Timeline.Lanes, Lane{Part: true, Spans: []Span{{9, 9, Differs}}})
	}
	figure.Timeline.Lanes[51].Spans = []Span{{400_000, 400_000, Matches}, {800_000, 800_000, Differs}}
	data, layout := render(t, figure, Options{Format: PNG})
	for step, colour := range map[int]color.NRGBA{400_000: palettes[Light].matches, 800_000: palettes[Light].differs} {
		for dx := -1; dx <= 1; dx++ {
			if rows := rowsOf(decode(t, data), layout, int(centre(layout, step))+dx, colour); len(rows) < 6 {
				t.Errorf("step %d, %+d pixels: %d rows have its colour", step, dx, len(rows))
			}
		}
	}
}

// Adding a one-step spike to a long series must change the picture at that
// step, from one end of the chart to the other, and nowhere else.
func TestSpikesSurviveWhereTheLayoutSays(t *testing.T) {
	skipUnderRace(t)
	const last, spike = 200_000, 123_457
	values := func(usual, peak float64) []Point {
		points := series(0, last, 1, func(int) float64 { return usual })
		points[9].Value, points[spike].Value = 1000, peak
		points[10].Value = 1
		return points
	}
	for name, test := range map[string]struct {
		usual, peak float64
		figure      func([]Point) Figure
	}{
		"count":       {0, 1000, func(p []Point) Figure { return Figure{To: last, Spread: &Spread{Counts: p}} }},
		"healed step": {1000, 0, func(p []Point) Figure { return Figure{To: last, Spread: &Spread{Counts: p}} }},
		"error":       {1, 1000, func(p []Point) Figure { return Figure{To: last, Spread: &Spread{Errors: p}} }},
		"solid side":  {1000, 1, func(p []Point) Figure { return fieldOf(last, p, nil) }},
		"dashed side": {1, 1000, func(p []Point) Figure { return fieldOf(last, nil, p) }},
	} {
		options := Options{Format: PNG, Width: 400}
		flat, _ := render(t, test.figure(values(test.usual, test.usual)), options)
		spiked, layout := render(t, test.figure(values(test.usual, test.peak)), options)
		before, after := decode(t, flat), decode(t, spiked)
		// Dashes after the spike shift along the level line, so count only tall changes.
		tallest := 0
		for x := range layout.Width {
			changed := 0
			for y := range layout.Height {
				if before.At(x, y) != after.At(x, y) {
					changed++
				}
			}
			if changed > 10 && math.Abs(float64(x)+0.5-centre(layout, spike)) > 3 {
				t.Errorf("%s: column %d changed, but the spike is at %.1f", name, x, centre(layout, spike))
			}
			tallest = max(tallest, changed)
		}
		if tallest < 75 {
			t.Errorf("%s: the spike is %d pixels tall", name, tallest)
		}
	}
}

func TestCoincidingSidesBothShowAndGapsStayEmpty(t *testing.T) {
	five := func(int) float64 { return 5 }
	points := append(series(0, 400, 1, five), series(600, 1000, 1, five)...)
	data, layout := render(t, fieldOf(1000, points, points), Options{Format: PNG})
	picture := decode(t, data)
	// count gives the columns with any pixel that shows: the first side is
	// blue, the second orange, and the paper and its grid are grey.
	count := func(from, to int, shows func(color.NRGBA) bool) (columns int) {
		for x := int(centre(layout, from)); x < int(centre(layout, to)); x++ {
			for y := int(layout.Top); y < int(layout.Bottom); y++ {
				if shows(color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)) {
					columns++
					break
				}
			}
		}
		return columns
	}
	blue := func(c color.NRGBA) bool { return int(c.B) > int(c.R)+60 }
	orange := func(c color.NRGBA) bool { return c.R > 110 && int(c.R) > int(c.B)+20 }
	all := count(10, 390, func(color.NRGBA) bool { return true })
	if n := count(10, 390, blue); n != all {
		t.Errorf("the first side shows in %d of %d columns", n, all)
	}
	if n := count(10, 390, orange); n < all/3 || n > all*3/4 {
		t.Errorf("the second side's dashes show in %d of %d columns", n, all)
	}
	if n := count(410, 590, blue) + count(410, 590, orange); n > 0 {
		t.Errorf("%d columns are drawn in the gap", n)
	}
}

func TestAMillionStepsMakeASmallSVG(t *testing.T) {
	skipUnderRace(t)
	figure := crowded(1_000_000, 1)
	everyStep := figure.Timeline
	// Spans about two pixels long are the most that a lane can show.
	everyPixel := crowdedTimeline(1_000_000, 1300)
	for _, figure.Timeline = range []*Timeline{everyStep, everyPixel} {
		data, _ := render(t, figure, Options{Width: 1600})
		t.Logf("%d bytes", len(data))
		if len(data) > 200_000 {
			t.Errorf("the SVG has %d bytes", len(data))
		}
	}
}
