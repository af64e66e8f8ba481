package rpc

import (
	"context"
	"encoding/json"

	"github.com/replayd/replayd/internal/analysis/compare"
)

const dapNotification = "replay/didSendDap"

type dapStartParams struct {
	// Poll is as in replay/open, for the files that the session opens.
	Poll bool `json:"poll,omitempty"`
}

type dapSession struct {
	Session string `json:"session"`
}

// A dapMessage is one message of the Debug Adapter Protocol, to or from a session.
type dapMessage struct {
	Session string          `json:"session"`
	Message json.RawMessage `json:"message" wire:"required"`
}

func dapStart(_ context.Context, s *server, params dapStartParams) (dapSession, error) {
	id, err := s.hub.Start(s.ctx, params.Poll, func(session string, message []byte) {
		s.notify(dapNotification, dapMessage{session, message})
	})
	return dapSession{id}, blameParams(err)
}

func dapSend(_ context.Context, s *server, params dapMessage) (nothing, error) {
	return nil, blameParams(s.hub.Send(params.Session, params.Message))
}

func dapEnd(_ context.Context, s *server, params dapSession) (nothing, error) {
	s.hub.End(params.Session)
	return nil, nil
}

// bisectForSessions is bisect that also gives the comparison to the debug sessions of the recording.
func bisectForSessions(ctx context.Context, s *server, params bisectParams) (compare.Verdict, error) {
	compared, err := params.sides(s.host)
	if err != nil {
		return compare.Verdict{}, err
	}
	s.hub.DidCompare(compared.player, compared.comparison)
	return bisect(ctx, compared, params)
}

// movesPlayhead reports whether debug sessions must make way for a request, and then follow it.
func (r *request) movesPlayhead() bool {
	switch r.method.name {
	case "replay/step", seekMethod, "replay/frame", "replay/play", "replay/pause", "replay/follow":
		return true
	}
	return false
}
