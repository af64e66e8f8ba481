package dap

import (
	"context"
	"reflect"
	"slices"

	"github.com/replayd/replayd/internal/host"
)

// A sharedPlayer is open for as long as anyone uses it, so the daemon's client
// and a session may each be the first to open it, or to close it.
type sharedPlayer struct {
	*host.Player
	request host.OpenRequest
	// shown is set for a player whose playhead the user sees, and not for a side of a comparison.
	shown bool
	// users has an entry for each time that it was opened.
	users []*session
	// comparison is the one that the client last asked for.
	comparison host.Comparison
}

// daemonClient stands for the client among a player's users.
var daemonClient = new(session)

// Open opens a player for the client. If the user is to see it, and a session
// has the same file open in the same way, it returns that session's player.
func (h *Hub) Open(ctx context.Context, request host.OpenRequest, shown bool) (*host.Player, error) {
	player, err := h.open(ctx, daemonClient, request, shown)
	if err != nil {
		return nil, err
	}
	for _, s := range h.sessionsFollowing(player.Status().Player) {
		s.enqueue(ownRequest((*session).editorOpened))
	}
	return player, nil
}

// Release closes a player of the client's, unless a session still uses it.
func (h *Hub) Release(player *host.Player) {
	player.StopAll()
	h.DidMove(player.Status().Player)
	h.release(daemonClient, player)
}

func (h *Hub) open(ctx context.Context, user *session, request host.OpenRequest, shown bool) (*host.Player, error) {
	if player := h.join(user, request, shown); player != nil {
		if user == daemonClient {
			return player, nil
		}
		// A launch runs the present code, and the player's watcher may not have seen the last save yet.
		done, err := player.Refresh(ctx, host.Comparison{})
		if err != nil {
			h.release(user, player)
			return nil, err
		}
		done()
		return player, nil
	}

	player, err := h.host.Open(ctx, request)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	shared := &sharedPlayer{Player: player, request: request, shown: shown, users: []*session{user}}
	h.players = append(h.players, shared)
	return player, nil
}

// join adds a user to an open player that can serve a request. It returns nil if there is none.
func (h *Hub) join(user *session, request host.OpenRequest, shown bool) *host.Player {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.players {
		if p.shown == shown && p.canServe(user, request) {
			p.users = append(p.users, user)
			return p.Player
		}
	}
	return nil
}

// targetFailed reports whether a player has a target that could not be built or started, or does not fit.
func targetFailed(player *host.Player) bool {
	problem := player.Status().NoTarget
	notTried := []host.ProblemKind{host.ProblemNoTarget, host.ProblemUntrusted, host.ProblemConfig, host.ProblemLog}
	return problem != nil && !slices.Contains(notTried, problem.Kind)
}

func (p *sharedPlayer) canServe(user *session, request host.OpenRequest) bool {
	if user == daemonClient && (!p.shown || slices.Contains(p.users, daemonClient)) {
		return false // The client's own players stay apart.
	}
	request.TargetOptional, request.Read.Dumps = p.request.TargetOptional, p.request.Read.Dumps
	return reflect.DeepEqual(request, p.request)
}

func (h *Hub) release(user *session, player *host.Player) {
	inUse := false
	h.mu.Lock()
	h.players = slices.DeleteFunc(h.players, func(p *sharedPlayer) bool {
		if p.Player != player {
			return false
		}
		if i := slices.Index(p.users, user); i >= 0 {
			p.users = slices.Delete(p.users, i, i+1)
		}
		inUse = len(p.users) > 0
		return !inUse
	})
	h.mu.Unlock()
	if !inUse {
		player.Close()
	}
}

// editorOf returns the player in which the client shows a launch's recording, or else the launch's own.
func (h *Hub) editorOf(l *launched) *host.Player {
	h.mu.Lock()
	defer h.mu.Unlock()
	if editor := h.findEditor(l.path); editor != nil {
		return editor.Player
	}
	return l.player
}

// findEditor returns nil if the client does not show a recording. It needs h.mu.
func (h *Hub) findEditor(path string) *sharedPlayer {
	for _, p := range slices.Backward(h.players) {
		if p.shown && p.request.Path == path && slices.Contains(p.users, daemonClient) {
			return p
		}
	}
	return nil
}

// find returns nil for a player that has been closed. It needs h.mu.
func (h *Hub) find(player *host.Player) *sharedPlayer {
	for _, p := range h.players {
		if p.Player == player {
			return p
		}
	}
	return nil
}
