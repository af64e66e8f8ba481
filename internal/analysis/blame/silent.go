package blame

// An edit is silent if no value shows it, as when a call gets other objects, or a statement has moved.
// No experiment can undo such an edit, so it can only keep another line from being confirmed, or be a suspect.

import (
	"slices"

	"github.com/replayd/replayd/internal/engine/tracing"
)

// silentEdits returns the edited sites that ran before a difference, or before the end with nil, and showed
// no value that differs. They may still have written to another place, or called something else.
func (h *hearing) silentEdits(before *difference) (silent []*difference) {
	for side, s := range h.sides {
		for _, own := range s.sites.list {
			if own.change == notChanged || own.Kind == tracing.Result || side == a && own.partner != nil {
				continue
			}
			d := h.lastPassBefore(side, own, before)
			// An edit that shows a value only later may have done something that no value shows until then.
			isKnown := func(edit *difference) bool {
				return sameStatement(edit, d) && (before == nil || inOrder(edit, before) <= 0)
			}
			if d != nil && !slices.ContainsFunc(h.edits, isKnown) && !h.isRuledOut(d) {
				silent = append(silent, d)
			}
		}
	}
	return silent
}

// lastPassBefore returns a pass through a site as a difference. It is nil if there was none before another difference.
func (h *hearing) lastPassBefore(side int, own *site, before *difference) *difference {
	s := h.segments[len(h.segments)-1]
	var sites [2]*site
	sites[side], sites[other(side)] = own, own.partner
	passes := s.traces[side].passes[own]
	count := len(passes)
	if before != nil {
		count, _ = slices.BinarySearchFunc(passes, before, func(event int32, before *difference) int {
			pass, _ := slices.BinarySearch(passes, event)
			return inOrder(s.differenceAt(sites, pass), before)
		})
	}
	if count > 0 {
		return s.differenceAt(sites, count-1)
	}
	if !own.ranEarlier {
		return nil
	}
	// No trace has that pass, so all that is known is that it came earlier.
	d := &difference{sites: sites, events: [2]int{none, none}, step: s.from - 1, time: -1}
	d.events[side] = unknown
	if own.partner != nil {
		d.events[other(side)] = unknown
	}
	return d
}

// mayHaveFed reports whether a silent edit could have changed what an edited site reads.
func (h *hearing) mayHaveFed(silent, edit *difference) bool {
	own := silent.site()
	switch {
	case own.Kind != tracing.Statement || own.change == oneSided || h.holds(silent, edit):
		return false
	case own.change == moved:
		return edit.site().change != moved
	}
	return !h.looksHarmless(silent)
}

// looksHarmless reports whether a silent edit is in a number that was compared, or only makes a new value.
func (h *hearing) looksHarmless(silent *difference) bool {
	own, trace := silent.site(), h.segments[len(h.segments)-1].traces[silent.side()]
	isComparedNumber := func(s *site) bool {
		passes := trace.passes[s]
		return s.change == edited && len(passes) > 0 && trace.Value(int(passes[0])).Type != tracing.Hash
	}
	if own.Kind != tracing.Statement {
		return own.change == oneSided || isComparedNumber(own)
	}
	parts := filter(h.sides[silent.side()].sites.list, func(s *site) bool {
		return s.Parent == own.ID && s.Kind != tracing.Statement && s.change == edited
	})
	// A part that did not run in the last step had equal digests, but its type is not known.
	isFine := func(s *site) bool { return len(trace.passes[s]) == 0 || isComparedNumber(s) }
	return own.change == edited && slices.ContainsFunc(parts, isFine)
}
