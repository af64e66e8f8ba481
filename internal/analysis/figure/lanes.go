package figure

import (
	"slices"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/plots"
	"github.com/replayd/replayd/replay"
)

func (p *plotter) timelinePanel() *plots.Timeline {
	panel := &plots.Timeline{}
	marked := map[replay.Mark]bool{}
	for i, side := range p.Sides {
		lane := plots.Lane{Label: side.Label(), Side: p.sideAt(i), Spans: p.spans(p.timelines[i], p.timelines)}
		switch log := side.File().Log; {
		// Each step of such a log is one at which the game saw a desync.
		case log != nil && log.FailuresOnly:
			for j := range lane.Spans {
				lane.Spans[j].Status = plots.Differs
			}
		case log != nil && log.IsDump:
			status := map[compare.Outcome]plots.Status{compare.Same: plots.Matches, compare.Diverged: plots.Differs}
			step := log.Recording.FirstStep()
			lane.Spans = []plots.Span{{From: step, To: step, Status: plots.Unpaired}}
			if known, has := status[p.verdict.Outcome]; has {
				lane.Spans[0].Status = known
			}
		}
		if p.pair == nil {
			lane.Label = "recorded" // The title names the file.
		}
		if slices.Contains(p.verdict.OddOnesOut, i) {
			lane.Label = side.File().Name + ", odd one out"
		}
		panel.Lanes = append(panel.Lanes, lane)
		recording := side.File().Recording
		for _, input := range recording.InputsBetween(p.from, p.to+1) {
			panel.Inputs = append(panel.Inputs, input.Step)
		}
		panel.Keyframes = append(panel.Keyframes, recording.KeyframeSteps()...)
		for _, mark := range recording.Marks() {
			if !marked[mark] {
				marked[mark] = true
				panel.Marks = append(panel.Marks, plots.Mark(mark))
			}
		}
	}
	panel.Inputs = sortedSet(panel.Inputs)
	panel.Keyframes = sortedSet(panel.Keyframes)
	slices.SortStableFunc(panel.Marks, func(a, b plots.Mark) int { return a.Step - b.Step })
	for _, name := range compare.SharedParts(p.a, p.b) {
		both := []replay.Timeline{p.a.Part(name), p.b.Part(name)}
		panel.Lanes = append(panel.Lanes, plots.Lane{Label: name, Part: true, Spans: p.spans(both[0], both)})
	}
	if p.pair != nil && (p.verdict.Reason != "" || p.pair.CutShort.Count > 0) {
		p.hideUncounted(panel.Lanes)
	}
	return panel
}

// hideUncounted keeps a plot from showing in red what its verdict does not count.
func (p *plotter) hideUncounted(lanes []plots.Lane) {
	for _, lane := range lanes {
		for i, span := range lane.Spans {
			if span.Status == plots.Differs && (!p.pair.Diverged || span.To < p.pair.To) {
				lane.Spans[i].Status = plots.Unpaired
			}
		}
	}
}

func sortedSet(steps []int) []int {
	slices.Sort(steps)
	return slices.Compact(steps)
}

// spans says how one timeline stands against all of them. It differs wherever it
// is not with the majority, so of two sides both do.
func (p *plotter) spans(timeline replay.Timeline, all []replay.Timeline) []plots.Span {
	var result []plots.Span
	for i, end := timeline.Search(p.from), timeline.Search(p.to+1); i < end; i++ {
		step, checksum := timeline.Entry(i)
		present, agreeing := 0, 0
		for _, other := range all {
			if theirs, has := other.At(step); has {
				present++
				if theirs == checksum {
					agreeing++
				}
			}
		}
		status := plots.Differs
		if present == 1 {
			status = plots.Unpaired
		} else if 2*agreeing > present {
			status = plots.Matches
		}
		if n := len(result); n > 0 && result[n-1].Status == status && result[n-1].To == step-1 {
			result[n-1].To = step
		} else {
			result = append(result, plots.Span{From: step, To: step, Status: status})
		}
	}
	return result
}
