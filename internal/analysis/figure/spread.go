package figure

import (
	"context"
	"slices"
	"strings"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/plots"
	"github.com/replayd/replayd/replay"
	"github.com/replayd/replayd/replay/diverge"
)

// spreadPanel counts differing fields if states can be had, else parts, else checksums.
func (p *plotter) spreadPanel(ctx context.Context) (*plots.Spread, error) {
	spread, err := p.fieldSpread(ctx)
	if err != nil || spread != nil {
		return spread, err
	}
	spread = &plots.Spread{Measure: plots.Checksums, Note: "No fields, because " + p.pair.WhyNoStates() + "."}
	parts := compare.SharedParts(p.a, p.b)
	if len(parts) > 0 {
		spread.Measure = plots.Parts
	}
	for step, same := range diverge.Steps(p.a, p.b, p.from) {
		if step > p.to {
			break
		}
		count := 0.0
		if len(parts) > 0 {
			count = countDifferingParts(p.a, p.b, parts, step)
		} else if !same {
			count = 1
		}
		// A mismatch that no part accounts for is not a count of 0.
		if same || count > 0 {
			spread.Counts = append(spread.Counts, plots.Point{Step: step, Value: count})
		}
	}
	return spread, nil
}

func countDifferingParts(a, b replay.Timeline, parts []string, step int) float64 {
	count := 0.0
	for _, name := range parts {
		x, hasA := a.Part(name).At(step)
		y, hasB := b.Part(name).At(step)
		if hasA && hasB && x != y {
			count++
		}
	}
	return count
}

// fieldSpread has a count only where both sides' states are known: checksums
// that agree say nothing of a field that they leave out. It returns nil if there
// is no such step, or if the sides differ somewhere but no states show how.
func (p *plotter) fieldSpread(ctx context.Context) (*plots.Spread, error) {
	buckets := p.buckets()
	samples := p.spreadSamples(buckets)
	steps, err := p.pair.ComparableSteps(ctx, samples)
	if err != nil {
		return nil, err
	}
	spread := &plots.Spread{Measure: plots.Fields}
	showsDifference := false
	for i, step := range steps {
		progress.Report(ctx, "comparing states", i, len(steps))
		diff, err := p.pair.Sample(progress.Muted(ctx), step)
		if err != nil {
			return nil, err
		}
		if diff == nil {
			continue
		}
		spread.Counts = append(spread.Counts, plots.Point{Step: step, Value: float64(len(diff.Fields))})
		if len(diff.Fields)+diff.Filtered > 0 {
			showsDifference = true
			spread.Errors = append(spread.Errors, plots.Point{Step: step, Value: diff.LargestError})
		}
	}
	checksumsDiffer := slices.ContainsFunc(buckets, func(in bucket) bool { return in.firstDiffering >= 0 })
	if len(spread.Counts) == 0 || checksumsDiffer && !showsDifference {
		return nil, nil
	}
	notes := samplingNotes(buckets)
	if len(spread.Counts) < len(samples) {
		notes = append(notes, "Shown only at steps where both sides' states are known.")
	}
	spread.Note = strings.Join(notes, " ")
	return spread, nil
}
