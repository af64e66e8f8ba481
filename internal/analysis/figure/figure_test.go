package figure

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/replayd/replayd/internal/analysis/compare"

	"pgregory.net/rapid"

	"github.com/replayd/replayd/internal/dev/simtest"
	"github.com/replayd/replayd/plots"
)

func figure(t *testing.T, sides []compare.Side, request PlotRequest) plots.Figure {
	t.Helper()
	result, err := Gather(t.Context(), sides, compare.Options{}, request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSamplingNeverHidesAOneStepDivergence(t *testing.T) {
	const steps = 1500
	recording := (&build{}).Record(t, take{Steps: steps})
	simtest.Property(t, func(r *rapid.T) {
		at := rapid.IntRange(1, steps-1).Draw(r, "at")
		f := figure(t, twoBuilds(r, recording, &build{}, &build{Glitch: simtest.Between(at, at+1)}), PlotRequest{})
		spans := []plots.Span{{From: 0, To: at - 1, Status: plots.Matches}, {From: at, To: at, Status: plots.Differs}, {From: at + 1, To: steps, Status: plots.Matches}}
		differing := slices.DeleteFunc(f.Spread.Counts, func(point plots.Point) bool { return point.Value == 0 })
		if f.Divergence.Step != at || !slices.Equal(f.Timeline.Lanes[1].Spans, spans) ||
			!slices.Equal(differing, []plots.Point{{Step: at, Value: 1}}) || !slices.Equal(f.Spread.Errors, []plots.Point{{Step: at, Value: 0.25}}) {
			r.Fatalf("got %+v and %+v", f.Timeline.Lanes[1], f.Spread)
		}
	})
}

func TestWithoutStatesThePlotCountsPartsAndSaysWhy(t *testing.T) {
	dense := take{Steps: 20, ChecksumEvery: 1}
	a, b := (&build{}).Record(t, dense), (&build{Glitch: simtest.Between(10, 99)}).Record(t, dense)
	f := figure(t, []compare.Side{file(t, "a", a, nil), file(t, "b", b, nil)}, PlotRequest{From: new(9), To: new(10)})
	if f.Spread.Measure != plots.Parts || !strings.Contains(f.Spread.Note, "a has no target") ||
		!slices.Equal(f.Spread.Counts, []plots.Point{{Step: 9}, {Step: 10, Value: 1}}) {
		t.Errorf("got %+v", f.Spread)
	}
	if logic := f.Timeline.Lanes[2]; logic.Label != "logic" || !slices.Equal(logic.Spans, []plots.Span{{From: 9, To: 10, Status: plots.Matches}}) {
		t.Errorf("got %+v", logic)
	}
}

func TestAFieldIsPlottedOnlyWhereASideHasItsOwnState(t *testing.T) {
	recording := (&build{Glitch: simtest.Between(3, 99)}).Record(t, take{Steps: 6, ChecksumEvery: 1, KeyframeEvery: 5})
	sides := againstTarget(t, recording, &build{})
	f := figure(t, sides, PlotRequest{Field: "x", From: new(2)})
	if want := []plots.Point{{Step: 2, Value: 2.5}, {Step: 5, Value: 5.75}}; !slices.Equal(f.Field.Sides[0].Points, want) || len(f.Field.Sides[1].Points) != 5 {
		t.Errorf("got %+v", f.Field.Sides)
	}
	for _, bad := range []PlotRequest{{Field: "nothing"}, {Field: "a["}, {From: new(7)}, {From: new(3), To: new(2)}, {Panels: []Panel{"pie"}}, {Panels: []Panel{PanelField}}} {
		if _, err := Gather(t.Context(), sides, compare.Options{}, bad); !errors.Is(err, ErrRequest) {
			t.Errorf("%+v gave %v", bad, err)
		}
	}
}

func TestAPlotShowsNoCutChecksumAsADifference(t *testing.T) {
	sides := logSides(t, simtest.Hashes(0, "a0 aabbccdd a2 a3"), simtest.Hashes(0, "a0 aabb a2 f3"))
	figure, err := Gather(context.Background(), sides, compare.Options{}, PlotRequest{})
	if err != nil {
		t.Fatal(err)
	}
	var got []plots.Status
	for _, span := range figure.Timeline.Lanes[0].Spans {
		got = append(got, span.Status)
	}
	if want := []plots.Status{plots.Matches, plots.Unpaired, plots.Matches, plots.Differs}; !slices.Equal(got, want) {
		t.Errorf("the steps are shown as %v, want %v", got, want)
	}
}

func TestAPlotOfANondeterministicTargetSaysThatItIsAnotherRun(t *testing.T) {
	flaky := &build{RandomFrom: 25}
	recording := flaky.Record(t, take{Steps: 50, ChecksumEvery: 1, StateEvery: 1})
	figure, err := Gather(t.Context(), againstTarget(t, recording, flaky), compare.Options{}, PlotRequest{Field: "value"})
	if err != nil || len(figure.Field.Sides) != 2 || figure.Spread.Note != "" || !strings.Contains(figure.Subtitle, "another run") {
		t.Errorf("the plot says %q: %v", figure.Subtitle, err)
	}
}

func TestTheOddOneOut(t *testing.T) {
	good, bad, worse := simtest.Hashes(0, "a0 a1 a2"), simtest.Hashes(0, "a0 a1 f2"), simtest.Hashes(0, "a0 a1 e2")
	for _, c := range []struct {
		logs  []string
		odd   []int
		title string
	}{
		{[]string{good, bad, good}, []int{1}, "Diverged at step 2: b is the odd one out"},
		{[]string{bad, good, good, worse, good}, []int{0, 3}, "Diverged at step 2: a and d are the odd ones out"},
		{[]string{good, bad, simtest.Hashes(0, "a0 a1 a2 a3") + good, good}, []int{1}, "Diverged at step 2: b is the odd one out"},
		{[]string{good, bad, worse}, nil, "Diverged at step 2"},
		{[]string{good, bad, good, bad}, nil, "Diverged at step 2"},
		{[]string{good, bad, simtest.Hashes(0, "a0 a1")}, nil, "Diverged at step 2"},
	} {
		sides := logSides(t, c.logs...)
		if v, err := compare.Bisect(t.Context(), sides, compare.Options{}); err != nil || !slices.Equal(v.OddOnesOut, c.odd) {
			t.Errorf("got %v, want %v: %q", v.OddOnesOut, c.odd, v.Notes)
		}
		figure, err := Gather(context.Background(), sides, compare.Options{}, PlotRequest{})
		if err != nil || figure.Title != c.title {
			t.Fatalf("got %q, %v; want %q", figure.Title, err, c.title)
		}
		for i, lane := range figure.Timeline.Lanes {
			isOdd := slices.Contains(c.odd, i)
			differs := slices.ContainsFunc(lane.Spans, func(span plots.Span) bool { return span.Status == plots.Differs })
			if strings.Contains(lane.Label, "odd one out") != isOdd || c.odd != nil && differs != isOdd {
				t.Errorf("%s: the lane %q has %v", c.title, lane.Label, lane.Spans)
			}
		}
	}
}
