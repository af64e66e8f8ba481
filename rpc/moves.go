package rpc

import (
	"context"

	"github.com/replayd/replayd/internal/host"
)

type stepParams struct {
	playerParams
	// Count is 1 by default. A negative one goes back.
	Count *int `json:"count,omitempty"`
}

func step(ctx context.Context, player *host.Player, params stepParams) (host.Status, error) {
	return player.Step(ctx, valueOr(params.Count, 1))
}

type seekParams struct {
	playerParams
	Step int `json:"step" wire:"required"`
	// Approximate accepts the nearest keyframe's answer at once.
	Approximate bool `json:"approximate,omitempty"`
}

func seek(ctx context.Context, player *host.Player, params seekParams) (host.Status, error) {
	return player.Seek(ctx, params.Step, params.Approximate)
}

func frame(ctx context.Context, player *host.Player, params stepParams) (host.Status, error) {
	return player.Frame(ctx, valueOr(params.Count, 1))
}

type speedParams struct {
	playerParams
	// Speed is 1 for real time, and 0 to freeze.
	Speed float64 `json:"speed" wire:"required"`
}

func speed(_ context.Context, player *host.Player, params speedParams) (host.Status, error) {
	return player.SetSpeed(params.Speed)
}

type loopParams struct {
	playerParams
	Loop bool `json:"loop" wire:"required"`
}

func loop(_ context.Context, player *host.Player, params loopParams) (host.Status, error) {
	return player.SetLoop(params.Loop), nil
}

type followParams struct {
	playerParams
	Follow bool `json:"follow" wire:"required"`
}

func follow(ctx context.Context, player *host.Player, params followParams) (host.Status, error) {
	return player.SetFollow(ctx, params.Follow)
}

// beginPause is called as a pause arrives. Otherwise the player would play on
// while the reads before it take their turns.
func (s *server) beginPause(id string) {
	if player, err := s.host.Player(id); err == nil {
		player.BeginPause()
	}
}
