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
	Step *int `json:"step" wire:"required"`
	// Approximate accepts the nearest keyframe's answer at once.
	Approximate bool `json:"approximate,omitempty"`
}

func seek(ctx context.Context, player *host.Player, params seekParams) (host.Status, error) {
	if params.Step == nil {
		return host.Status{}, invalidParams("step is missing")
	}
	return player.Seek(ctx, *params.Step, params.Approximate)
}

type frameParams struct {
	stepParams
	// Index, if set, goes to the end of that frame instead.
	Index *int `json:"index,omitempty"`
}

func frame(ctx context.Context, player *host.Player, params frameParams) (host.Status, error) {
	if params.Index != nil {
		return player.SeekFrame(ctx, *params.Index)
	}
	return player.Frame(ctx, valueOr(params.Count, 1))
}

type playParams struct {
	playerParams
	// Speed, if set, is as in replay/speed.
	Speed *float64 `json:"speed,omitempty"`
}

func play(_ context.Context, player *host.Player, params playParams) (host.Status, error) {
	if params.Speed != nil {
		if _, err := player.SetSpeed(*params.Speed); err != nil {
			return host.Status{}, err
		}
	}
	return player.Play(), nil
}

func pause(_ context.Context, player *host.Player, _ playerParams) (host.Status, error) {
	return player.Pause(), nil
}

type speedParams struct {
	playerParams
	// Speed is 1 for real time, and 0 to freeze.
	Speed *float64 `json:"speed" wire:"required"`
}

func speed(_ context.Context, player *host.Player, params speedParams) (host.Status, error) {
	if params.Speed == nil {
		return host.Status{}, invalidParams("speed is missing")
	}
	return player.SetSpeed(*params.Speed)
}

type loopParams struct {
	playerParams
	Loop *bool `json:"loop" wire:"required"`
}

func loop(_ context.Context, player *host.Player, params loopParams) (host.Status, error) {
	if params.Loop == nil {
		return host.Status{}, invalidParams("loop is missing")
	}
	return player.SetLoop(*params.Loop), nil
}

type followParams struct {
	playerParams
	Follow *bool `json:"follow" wire:"required"`
}

func follow(ctx context.Context, player *host.Player, params followParams) (host.Status, error) {
	if params.Follow == nil {
		return host.Status{}, invalidParams("follow is missing")
	}
	return player.SetFollow(ctx, *params.Follow)
}
