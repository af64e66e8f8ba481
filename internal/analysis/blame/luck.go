package blame

// A side that does not repeat itself can give the other side's checksums by luck: a coin that
// came up once may well not come up again. So an experiment counts only if it steers the side
// both ways, every time: to the other side's checksums, and as a control to its own.
//
// The worst case is a fair coin that is thrown once, which passes such a round 1 time in 4.
// No trace can rule that case out, since a coin looks just like a value that follows from the line.

import (
	"context"

	"github.com/replayd/replayd/internal/base/progress"
	"github.com/replayd/replayd/internal/engine/tracing"
)

// roundsAgainstLuck and the experiment's own run let the worst coin pass 1 time in 131,072.
const roundsAgainstLuck = 8

// ruleOutLuck repeats an experiment that made the sides agree. It returns changed if that was luck.
func (inv *investigation) ruleOutLuck(ctx context.Context, e experiment) (outcome, error) {
	control := e
	control.isControl = true
	pair, wanted := [2]experiment{e, control}, [2]outcome{agreed, unchanged}
	for round := range roundsAgainstLuck {
		progress.Report(ctx, "ruling out luck, round", round+1, roundsAgainstLuck)
		var trials [2]trial
		err := inParallel(len(pair), func(i int) (err error) {
			trials[i], err = inv.runOnce(ctx, pair[i])
			return err
		})
		if err != nil || [2]outcome{trials[0].outcome, trials[1].outcome} != wanted {
			return changed, err
		}
	}
	return agreed, nil
}

// agreedByLuck reports whether treating a difference made the sides agree, but does not do so every time.
// Sides that have repeated themselves so far may have done that by luck too.
func (h *hearing) agreedByLuck(ctx context.Context, d *difference) (bool, error) {
	// For flaky sides, the experiment has had its rounds already.
	if h.isFlaky || h.alone[d] != agreed {
		return false, nil
	}
	got, err := h.ruleOutLuck(ctx, treating(d))
	return got != agreed, err
}

// treatingAlone returns the experiment on one difference.
func (h *hearing) treatingAlone(d *difference) experiment {
	e := treating(d)
	if h.isFlaky && d.canSkip() {
		e.pinned = h.ownSites(e.side)
	}
	return e
}

// ownSites returns the sites with values that only one side has. Skipping a statement
// gives no values to steer with, so the control of that needs these.
func (h *hearing) ownSites(side int) (sites []*site) {
	for _, d := range h.all {
		if d.side() == side && d.site().change == oneSided && d.site().Kind == tracing.Computed {
			sites = append(sites, d.site())
		}
	}
	return sites
}
