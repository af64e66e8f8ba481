package rpc

import (
	"context"

	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/replay/format"
)

// A command is a target's program and arguments. It runs without a shell, in
// the first workspace folder.
type command struct {
	Command []string `json:"command"`
}

func (c *command) words(param string) ([]string, error) {
	if c == nil {
		return nil, nil
	}
	if len(c.Command) == 0 || c.Command[0] == "" {
		return nil, invalidParams("%s.command must list a program and its arguments", param)
	}
	return c.Command, nil
}

type openParams struct {
	URI string `json:"uri"`
	// Target defaults to the one in replayd.json.
	Target *command `json:"target,omitempty"`
	// Watch is true by default.
	Watch *bool `json:"watch,omitempty"`
	// Poll looks for changes on a mount that gives no events.
	Poll          bool `json:"poll,omitempty"`
	IgnoreVersion bool `json:"ignoreVersion,omitempty"`
	// TargetOptional opens the file even if its target fails or does not fit.
	TargetOptional bool `json:"targetOptional,omitempty"`
	// Shown says that the user sees this player's playhead, so debug sessions of the file share it.
	Shown bool `json:"shown,omitempty"`
	// Read says how to read the file. What it leaves out comes from replayd.json.
	Read format.Options `json:"read,omitzero"`
}

func open(ctx context.Context, s *server, params openParams) (host.Status, error) {
	path, err := pathOf(params.URI)
	if err != nil {
		return host.Status{}, err
	}
	target, err := params.Target.words("target")
	if err != nil {
		return host.Status{}, err
	}
	params.Read.Dumps = true
	watch, basis := valueOr(params.Watch, true), s.host.BasisOf(path)
	player, err := s.hub.Open(ctx, host.OpenRequest{
		Path: path, Name: s.host.Name(path), Command: target, Watch: watch, Poll: params.Poll,
		IgnoreVersion: params.IgnoreVersion, TargetOptional: params.TargetOptional, Read: params.Read,
	}, params.Shown)
	if err != nil {
		if watch && ctx.Err() == nil {
			s.results.Watch(basis, params.Poll, func() {})
		}
		return host.Status{}, err
	}
	return player.Status(), nil
}

// A nothing is always nil, for a result of null.
type nothing *struct{}

func closePlayer(_ context.Context, s *server, params playerParams) (nothing, error) {
	player, err := s.host.Player(params.Player)
	if err != nil {
		return nil, err
	}
	s.hub.Release(player)
	return nil, nil
}
