package blame

// How the guilty difference is picked
//
// Most differences are innocent: a clock that is read for profiling, or an effect of the fault.
// An experiment that makes the sides agree is not enough either, since it may only have
// stopped the fault further downstream. So:
//
//  1. Where the source was edited, each edit that shows in the traces is tested by itself.
//  2. Otherwise side b gets side a's values at the first difference, the first two, and so on.
//     The last of the fewest that make the sides agree is the first that matters.
//  3. A difference is confirmed only if it makes the sides agree by itself, and nothing that
//     came before it could be its cause. An edit must also be needed: the sides must still
//     part when all values before it are the same.

import (
	"context"
	"slices"

	"github.com/replayd/replayd/internal/engine/tracing"
)

const (
	// fewEdits are tested at once. With more, it pays to learn first where the fault shows.
	fewEdits = 6
	// mostEditsTested and mostTreated bound the experiments.
	mostEditsTested = 16
	mostTreated     = 128
	mostSuspects    = 6
)

// A finding is the suspects, likeliest first.
type finding struct {
	suspects    []*difference
	isConfirmed bool
	// alone has the outcome of each difference that was tested by itself.
	alone map[*difference]outcome
}

// A hearing is the differences, and what the experiments have shown of them so far.
type hearing struct {
	*investigation
	all, edits []*difference
	alone      map[*difference]outcome
	// harmless are the differences that were treated together to no avail, before the effect.
	harmless []*difference
	// effect is the first difference that matters, or nil if that is not known.
	effect *difference
	// partialEffect stands in for that if no treatment makes the sides agree. It is the first that changes anything.
	partialEffect *difference
}

func (inv *investigation) judge(ctx context.Context, all []*difference) (finding, error) {
	h := &hearing{investigation: inv, all: all, edits: filter(all, isEdit), alone: map[*difference]outcome{}}
	found, err := h.find(ctx)
	if err != nil || len(found.suspects) == 0 {
		return found, err
	}
	wasLuck, err := h.agreedByLuck(ctx, found.suspects[0])
	switch {
	case err != nil:
		return finding{}, err
	case wasLuck:
		return inv.judgeAsFlaky(ctx)
	case found.isConfirmed:
		found.suspects[0], err = h.narrowStep(ctx, found.suspects[0])
	}
	return found, err
}

// find returns the difference that is confirmed, or else the suspects.
func (h *hearing) find(ctx context.Context) (finding, error) {
	guilty, err := h.experiment(ctx)
	if err != nil {
		return finding{}, err
	}
	if guilty == nil {
		suspects, err := h.rank(ctx)
		return finding{suspects: suspects, alone: h.alone}, err
	}
	guilty, err = h.narrowStatement(ctx, guilty)
	return finding{suspects: []*difference{guilty}, isConfirmed: true, alone: h.alone}, err
}

// judgeAsFlaky starts again, for a side that has turned out not to repeat itself.
func (inv *investigation) judgeAsFlaky(ctx context.Context) (finding, error) {
	inv.isFlaky = true
	inv.outcomes = nil
	// A recording cannot be traced again.
	if inv.hasTwoTargets() {
		if err := inv.traceFromStart(ctx); err != nil {
			return finding{}, err
		}
	}
	return inv.judge(ctx, inv.differences())
}

// experiment returns the difference that is confirmed, or nil.
func (h *hearing) experiment(ctx context.Context) (*difference, error) {
	edits := filter(h.edits, h.canTest)
	if len(edits) <= fewEdits {
		if guilty, err := h.testEach(ctx, edits); guilty != nil || err != nil {
			return guilty, err
		}
	}
	if err := h.findEffect(ctx); err != nil {
		return nil, err
	}
	edits = h.nearestFirst(edits)
	candidates := edits[:min(len(edits), mostEditsTested)]
	if h.effect != nil {
		// The effect comes last, so that the edits before it have been ruled out by then.
		candidates = append(candidates, h.effect)
	}
	return h.testEach(ctx, candidates)
}

// testEach returns the first of some differences that is confirmed, or nil.
func (h *hearing) testEach(ctx context.Context, candidates []*difference) (*difference, error) {
	var agreeing []*difference
	for _, d := range candidates {
		agrees, err := h.agreesAlone(ctx, d)
		if err != nil {
			return nil, err
		}
		if agrees && isEdit(d) && !d.canSkip() {
			if agrees, err = h.needsOwnTreatment(ctx, d); err != nil {
				return nil, err
			}
		}
		if agrees {
			agreeing = append(agreeing, d)
		}
		// This test may have ruled out what stood before one that agreed.
		if found := slices.IndexFunc(agreeing, h.isFirstCause); found >= 0 {
			return agreeing[found], nil
		}
	}
	return nil, nil
}

func (h *hearing) agreesAlone(ctx context.Context, d *difference) (bool, error) {
	got, err := h.test(ctx, h.treatingAlone(d))
	h.alone[d] = got
	return got == agreed, err
}

// needsOwnTreatment reports whether the sides still part at an edit when all values before it
// are the same. If they do not, the edit is innocent, and only passes a difference on.
func (h *hearing) needsOwnTreatment(ctx context.Context, edit *difference) (bool, error) {
	earlier := filter(h.all, func(d *difference) bool {
		return inOrder(d, edit) < 0 && !sameLine(d, edit) && d.canReplace() && h.canTest(d)
	})
	if len(earlier) == 0 {
		return true, nil
	}
	got, err := h.test(ctx, treating(earlier...))
	return got != agreed, err
}

// isFirstCause reports whether nothing before a difference could have led to it.
func (h *hearing) isFirstCause(d *difference) bool {
	if d.canSkip() {
		return true
	}
	isOpen := func(earlier *difference) bool {
		if isEdit(d) && h.defiesTesting(earlier) {
			return false
		}
		return inOrder(earlier, d) < 0 && !sameLine(earlier, d) && !h.isRuledOut(earlier)
	}
	isOtherCaller := func(earlier *difference) bool { return earlier.caller != nil && inOrder(earlier, d) < 0 }
	switch {
	case slices.ContainsFunc(h.edits, isOpen):
		return false
	case isEdit(d):
		return !slices.ContainsFunc(h.silentEdits(d), func(silent *difference) bool { return h.mayHaveFed(silent, d) })
	case h.lacksHistory || d != h.effect || slices.ContainsFunc(h.all, isOtherCaller):
		return false
	}
	// Sides that repeat themselves can differ at a line that they share only through
	// something outside their source, or through an edit that showed no value.
	return h.isFlaky || len(h.silentEdits(d)) == 0
}

// defiesTesting reports whether no experiment can clear an edit of a kind that most pairs of builds have:
// a new variable that other code needs, or a text such as a version or a path.
func (h *hearing) defiesTesting(edit *difference) bool {
	isText := edit.isInValue() && edit.value(a) != edit.value(b) &&
		edit.value(a).Type == tracing.Hash && edit.value(b).Type == tracing.Hash
	return isText || edit.site().isDeclaration() && h.alone[edit] != agreed
}

// isRuledOut reports whether treating a difference, or the others of its statement, changed nothing.
func (h *hearing) isRuledOut(d *difference) bool {
	if got, tested := h.alone[d]; tested {
		return got == unchanged || h.isFlaky && got != failed && got != agreed
	}
	for tested, got := range h.alone {
		if got == unchanged && (sameStatement(tested, d) || tested.canSkip() && h.holds(tested, d)) {
			return true
		}
	}
	return slices.Contains(h.harmless, d)
}

func sameLine(x, y *difference) bool { return x.side() == y.side() && x.site().Frame == y.site().Frame }

// sameStatement is sameLine that tells the statements of one line apart.
func sameStatement(x, y *difference) bool {
	return sameLine(x, y) && x.site().statement() == y.site().statement()
}

// holds reports whether one difference is at a statement that has the other's site in it.
func (h *hearing) holds(outer, inner *difference) bool {
	sites := h.sides[inner.side()].sites.byID
	for s := sites[inner.site().Parent]; s != nil; s = sites[s.Parent] {
		if s == outer.site() {
			return true
		}
	}
	return false
}

// narrowStatement moves a statement whose skipping makes the sides agree to the innermost such one.
func (h *hearing) narrowStatement(ctx context.Context, guilty *difference) (*difference, error) {
	isInside := func(d *difference) bool { return guilty.canSkip() && d.canSkip() && h.holds(guilty, d) }
	inside := filter(h.edits, isInside)
	for _, d := range slices.Backward(inside[max(len(inside)-fewEdits, 0):]) {
		if agrees, err := h.agreesAlone(ctx, d); agrees || err != nil {
			return d, err
		}
	}
	return guilty, nil
}

// narrowStep returns the site's difference in the last step, if its earlier ones had no lasting effect.
func (h *hearing) narrowStep(ctx context.Context, guilty *difference) (*difference, error) {
	last, side := h.segments[len(h.segments)-1], guilty.side()
	late := last.compare(guilty.sites, last.passesBefore(side, guilty.site(), h.step))
	// A statement is skipped for a whole segment or not at all.
	if guilty.step == h.step || late == nil || late.side() != side || guilty.canSkip() && guilty.segment == last {
		return guilty, nil
	}
	e := treating(guilty)
	e.onlyBefore = h.step
	got, err := h.test(ctx, e)
	if got != unchanged || late.isInValue() != guilty.isInValue() {
		return guilty, err
	}
	h.alone[late] = agreed
	return late, err
}
