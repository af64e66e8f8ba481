package dap

import (
	"reflect"
	"slices"

	"github.com/replayd/replayd/internal/host"
)

// A launch that names nothing to compare with has the comparison of the editor that shows its
// recording. It becomes a user of that comparison's players, so they outlast the editor.

// DidCompare is called when the client asks for a player's verdict.
func (h *Hub) DidCompare(player *host.Player, comparison host.Comparison) {
	h.mu.Lock()
	if shared := h.find(player); shared != nil {
		shared.comparison = comparison
	}
	h.mu.Unlock()
	for _, s := range h.allSessions() {
		// A session that is still launching may have taken the comparison before this one.
		s.enqueue(ownUpdate((*session).followComparison))
	}
}

// borrowComparison returns the comparison of a launch's editor, if it has an editor. Call releaseSides after.
func (h *Hub) borrowComparison(user *session, l *launched) (_ host.Comparison, hasEditor bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	editor := h.findEditor(l.path)
	if editor == nil {
		return host.Comparison{}, false
	}
	isClosed := func(side *host.Player) bool { return h.find(side) == nil }
	if slices.ContainsFunc(editor.comparison.Others, isClosed) {
		return host.Comparison{}, true
	}
	for _, side := range editor.comparison.Others {
		shared := h.find(side)
		shared.users = append(shared.users, user)
	}
	return editor.comparison, true
}

func (s *session) releaseSides(comparison host.Comparison) {
	for _, side := range comparison.Others {
		s.hub.release(s, side)
	}
}

func (s *session) followsComparison(l *launched) bool {
	a := l.arguments
	return s.hub != nil && a.Other == "" && len(a.Others) == 0 && len(a.Against) == 0
}

// followComparison takes the editor's comparison, if that is new.
func (s *session) followComparison(*request) error {
	l := s.launched
	if l == nil || !s.followsComparison(l) {
		return nil
	}
	next, hasEditor := s.hub.borrowComparison(s, l)
	if !hasEditor {
		return nil
	}
	s.mu.Lock()
	old := l.comparison
	l.comparison = next
	s.mu.Unlock()
	s.releaseSides(old)
	if !sameComparison(old, next) {
		s.withdrawException()
		s.invalidateVariables()
	}
	return nil
}

func sameComparison(a, b host.Comparison) bool {
	samePlayers := slices.Equal(a.Others, b.Others)
	a.Others, b.Others = nil, nil
	return samePlayers && reflect.DeepEqual(a, b)
}
