package compare

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/replayd/replayd/internal/join"
	"github.com/replayd/replayd/internal/progress"
	"github.com/replayd/replayd/plots"
	"github.com/replayd/replayd/replay"
)

// spreadPanel counts differing fields if states can be had, else parts, else checksums.
func (s *session) spreadPanel(ctx context.Context, timelines []replay.Timeline, p *pair, from, to int) (*plots.Spread, error) {
	a, b := timelines[p.index[0]], timelines[p.index[1]]
	buckets := s.buckets(a, b, from, to)
	spread, err := s.fieldSpread(ctx, p, buckets)
	if err != nil || spread != nil {
		return spread, err
	}
	spread = &plots.Spread{Measure: plots.Checksums, Note: fmt.Sprintf("No fields, because %s.", s.whyNoStates(p))}
	parts := sharedParts(a, b)
	if len(parts) > 0 {
		spread.Measure = plots.Parts
	}
	for step, same := range join.Steps(a, b, from) {
		if step > to {
			break
		}
		count := 0.0
		if !same && len(parts) == 0 {
			count = 1
		} else if !same {
			count = countDifferingParts(a, b, parts, step)
		}
		spread.Counts = append(spread.Counts, plots.Point{Step: step, Value: count})
	}
	return spread, nil
}

// countDifferingParts gives NaN, not 0, where no part accounts for a mismatch.
func countDifferingParts(a, b replay.Timeline, parts []string, step int) float64 {
	count := 0.0
	for _, name := range parts {
		x, hasA := a.Part(name).At(step)
		y, hasB := b.Part(name).At(step)
		if hasA && hasB && x != y {
			count++
		}
	}
	if count == 0 {
		return math.NaN()
	}
	return count
}

// fieldSpread returns nil if the sides differ somewhere but no states show how.
func (s *session) fieldSpread(ctx context.Context, p *pair, buckets []bucket) (*plots.Spread, error) {
	spread := &plots.Spread{Measure: plots.Fields}
	missed, shown := 0, 0
	for i, in := range buckets {
		progress.Report(ctx, "comparing states", i, len(buckets))
		step, diff, err := s.sampleDiff(progress.Muted(ctx), p, in)
		if err != nil {
			return nil, err
		}
		points := []plots.Point{{Step: in.firstMatch}, {Step: in.lastMatch}}
		switch {
		case diff != nil:
			shown++
			points = append(points, plots.Point{Step: step, Value: float64(len(diff.Fields))})
			spread.Errors = append(spread.Errors, plots.Point{Step: step, Value: diff.LargestError})
		case in.firstDiffering >= 0:
			missed++
			points = append(points, plots.Point{Step: in.firstDiffering, Value: math.NaN()})
		}
		points = slices.DeleteFunc(points, func(point plots.Point) bool { return point.Step < 0 })
		slices.SortFunc(points, func(a, b plots.Point) int { return a.Step - b.Step })
		spread.Counts = append(spread.Counts, slices.CompactFunc(points, func(a, b plots.Point) bool { return a.Step == b.Step })...)
	}
	switch {
	case missed > 0 && shown == 0:
		return nil, nil
	case missed > 0:
		spread.Note = "Only at the steps where both sides' own states can be had."
	case sampled(buckets) && shown > 0:
		spread.Note = fmt.Sprintf("Sampled: the first differing step of every %d.", buckets[0].to-buckets[0].from+1)
	}
	return spread, nil
}

// sampleDiff compares the states of a bucket's first differing step, or failing
// that, of a step in it where a file holds a state or keyframe.
func (s *session) sampleDiff(ctx context.Context, p *pair, in bucket) (int, *stateDiff, error) {
	if in.firstDiffering < 0 && in.firstMatch >= 0 {
		return 0, nil, nil
	}
	steps := anchors(max(in.from, in.firstDiffering+1), in.to, p.a, p.b)
	steps = slices.DeleteFunc(steps, func(step int) bool { return !p.a.mayShow(step) || !p.b.mayShow(step) || p.agreeAt(ctx, step) })
	if steps = steps[:min(len(steps), 1)]; in.firstDiffering >= 0 {
		steps = append([]int{in.firstDiffering}, steps...)
	}
	for _, step := range steps {
		diff, err := s.diffAt(ctx, p, step)
		if err != nil {
			return 0, nil, err
		}
		// Equal states under unequal checksums are no match, and no count either.
		if diff != nil && (len(diff.Fields)+diff.Filtered > 0 || in.firstDiffering < 0) {
			return step, diff, nil
		}
	}
	return 0, nil, nil
}
