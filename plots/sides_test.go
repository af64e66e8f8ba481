package plots

import (
	"bytes"
	"testing"
)

func TestSideBHasItsColourWithoutSideA(t *testing.T) {
	points := series(0, 100, 1, func(int) float64 { return 5 })
	figure := Figure{To: 100, Field: &Field{Path: "x", Sides: []Series{{Label: "b", Side: SideB, Points: points}}}}
	data, _ := render(t, figure, Options{})
	if !bytes.Contains(data, []byte("#A84300")) || bytes.Contains(data, []byte("#005CB8")) {
		t.Errorf("side b is not orange alone:\n%s", data)
	}
}

func TestAPlotGrowsOnlyIfItMust(t *testing.T) {
	points := series(0, 100, 1, func(int) float64 { return 5 })
	figure := fieldOf(100, points, points)
	_, grown := render(t, figure, Options{Height: 20, Grow: true})
	_, kept := render(t, figure, Options{Height: 200, Grow: true})
	if grown.Bottom <= 20 || float64(grown.Height) < grown.Bottom || kept.Height != 200 {
		t.Errorf("got %+v and %+v", grown, kept)
	}
}
