package blame

import (
	"cmp"
	"context"
	"slices"
)

// rank lists the suspects when none is confirmed, likeliest first.
func (h *hearing) rank(ctx context.Context) (suspects []*difference, err error) {
	open := filter(h.all, func(d *difference) bool { return !h.isRuledOut(d) })
	effect := h.firstEffect()
	isBefore := func(d *difference) bool { return effect == nil || inOrder(d, effect) <= 0 }
	edits := filter(open, isEdit)
	unusual := filter(open, func(d *difference) bool { return !h.alwaysDiffers(d) })
	matters := func(d *difference) bool { return h.alone[d] == changed && !d.site().isDeclaration() }
	silent := h.silentEdits(effect)
	telling := filter(silent, func(d *difference) bool { return !h.looksHarmless(d) })
	earlierEdits := h.nearestFirst(slices.Concat(filter(edits, isBefore), telling))
	callers, err := h.callersOf(ctx, effect, slices.Concat(earlierEdits, edits, h.silentEdits(nil)))
	if err != nil {
		return nil, err
	}

	groups := [][]*difference{
		filter(edits, func(d *difference) bool { return isBefore(d) && h.alone[d] == agreed }),
		callers,
		filter(earlierEdits, matters),
		filter(earlierEdits, func(d *difference) bool { return !h.defiesTesting(d) }),
		filter(open, func(d *difference) bool { return d.caller != nil && isBefore(d) }),
		// Sides that repeat themselves seldom differ for another reason than an edit, however harmless that looks.
		filter(h.nearestFirst(silent), func(d *difference) bool { return !h.isFlaky && d.site().change == edited }),
		filter(open, func(d *difference) bool { return d == effect }),
		earlierEdits,
		h.nearestFirst(silent),
		edits,
		filter(unusual, (*difference).isInValue),
		unusual,
	}
	for _, d := range slices.Concat(groups...) {
		isListed := func(listed *difference) bool { return listed == d || d.caller == nil && sameLine(listed, d) }
		if len(suspects) < mostSuspects && !slices.ContainsFunc(suspects, isListed) {
			suspects = append(suspects, d)
		}
	}
	return suspects, nil
}

// callersOf returns those of some edits that are on either side's stack at the effect, innermost first.
// An edit that adds or removes a call shows first inside the function that is called, since that gets other arguments.
func (h *hearing) callersOf(ctx context.Context, effect *difference, edits []*difference) ([]*difference, error) {
	if effect == nil || len(edits) == 0 {
		return nil, nil
	}
	var callers []*difference
	for _, side := range []int{b, a} {
		if effect.events[side] == none {
			continue
		}
		stack, err := h.stackOn(ctx, side, effect)
		if err != nil {
			return nil, err
		}
		for _, frame := range stack {
			isThere := func(d *difference) bool { return d.sites[side] != nil && d.sites[side].Frame == frame }
			callers = append(callers, preferringSideB(filter(edits, isThere))...)
		}
	}
	return callers, nil
}

// preferringSideB leaves out side a's source, if there is any of side b's to show.
func preferringSideB(differences []*difference) []*difference {
	if ofB := filter(differences, func(d *difference) bool { return d.side() == b }); len(ofB) > 0 {
		return ofB
	}
	return differences
}

// firstEffect returns the first difference that matters, or else the first that seems to. It may be nil.
func (h *hearing) firstEffect() *difference {
	if found := cmp.Or(h.effect, h.partialEffect); found != nil {
		return found
	}
	for _, d := range h.all {
		isOwnCode := d.site().change == oneSided || isEdit(d) && h.defiesTesting(d)
		if (d.isInValue() || d.caller != nil) && !isOwnCode && !h.isRuledOut(d) && !h.alwaysDiffers(d) {
			return d
		}
	}
	return nil
}

// alwaysDiffers reports whether a site differed from its first pass on, while the checksums agreed, as a clock does.
func (h *hearing) alwaysDiffers(d *difference) bool {
	return d.step < h.step && d.pass == 0 && d.site().change == notChanged && d.caller == nil &&
		len(d.segment.traces[d.side()].passes[d.site()]) >= h.step-d.step
}

// nearestFirst orders differences by how shortly before the effect they came. Those after it are last.
func (h *hearing) nearestFirst(differences []*difference) []*difference {
	effect := h.firstEffect()
	sorted := slices.SortedStableFunc(slices.Values(differences), inOrder)
	before := len(sorted)
	if effect != nil {
		before = len(filter(sorted, func(d *difference) bool { return inOrder(d, effect) <= 0 }))
	}
	slices.Reverse(sorted[:before])
	return sorted
}
