package figure

import (
	"slices"
	"testing"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/plots"
)

func TestASideKeepsItsLetterWhenAnotherHasNoStates(t *testing.T) {
	states := take{Steps: 9, ChecksumEvery: 1, StateEvery: 1}
	sides := []compare.Side{
		file(t, "bare", (&build{}).Record(t, take{Steps: 9, ChecksumEvery: 1}), nil),
		file(t, "same", (&build{}).Record(t, states), nil),
		file(t, "odd", (&build{Glitch: simtest.Between(5, 9)}).Record(t, states), nil),
	}
	figure, err := Gather(t.Context(), sides, compare.Options{}, PlotRequest{Field: "x", OmitVerdict: true})
	if err != nil {
		t.Fatal(err)
	}
	var got []plots.Side
	for _, lane := range figure.Timeline.Lanes[:3] {
		got = append(got, lane.Side)
	}
	for _, series := range figure.Field.Sides {
		got = append(got, series.Side)
	}
	want := []plots.Side{plots.SideA, plots.SideOther, plots.SideB, plots.SideB, plots.SideOther}
	if !slices.Equal(got, want) || figure.Title != "" {
		t.Errorf("got %v, under the title %q", got, figure.Title)
	}
}
