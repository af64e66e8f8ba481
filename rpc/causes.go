package rpc

// The methods that look for the cause of a failure.

import (
	"context"

	"github.com/replayd/replayd/internal/analysis/doctor"
	"github.com/replayd/replayd/internal/analysis/rewrite"
	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/rpc/reproduce"
)

type doctorParams struct {
	playerParams
	doctor.Settings
}

func examine(ctx context.Context, player *host.Player, params doctorParams) (doctor.Report, error) {
	report, err := player.Doctor(ctx, params.Settings)
	reproduce.Fill(report.Findings, player.Origin(), params.Settings)
	return report, err
}

type minimizeParams struct {
	playerParams
	// Output is the uri to write.
	Output string `json:"output" wire:"required"`
	// Force allows Output to be a file that exists.
	Force bool `json:"force,omitempty"`
	// Format defaults to what Output's extension asks for.
	Format string `json:"format,omitempty"`
	// Against is a second build, and When an expression. With neither, the failure is a crash.
	Against *command `json:"against,omitempty"`
	When    *string  `json:"when,omitempty"`
}

func minimize(ctx context.Context, player *host.Player, params minimizeParams) (_ host.Minimized, err error) {
	out := rewrite.Destination{Format: params.Format, Force: params.Force}
	request := host.MinimizeRequest{When: params.When, Out: out}
	if request.Out.Path, err = pathOf(params.Output); err != nil {
		return host.Minimized{}, err
	}
	if request.Against, err = params.Against.words("against"); err != nil {
		return host.Minimized{}, err
	}
	return player.Minimize(ctx, request)
}

type findParams struct {
	playerParams
	host.FindRequest
}

func find(ctx context.Context, player *host.Player, params findParams) (host.Found, error) {
	return player.Find(ctx, params.FindRequest)
}

type debugPrepareParams struct {
	bisectParams
	host.DebugRequest
}

func debugPrepare(ctx context.Context, s sides, params debugPrepareParams) (host.Debuggee, error) {
	return s.player.PrepareDebuggee(ctx, params.DebugRequest, s.comparison)
}

type debuggeeParams struct {
	playerParams
	// PID is the one that replay/debugPrepare gave.
	PID int `json:"pid"`
}

func debugRun(ctx context.Context, player *host.Player, params debuggeeParams) (host.Stepped, error) {
	return player.StepDebuggee(ctx, params.PID)
}

func debugEnd(_ context.Context, player *host.Player, params debuggeeParams) (nothing, error) {
	player.EndDebuggee(params.PID)
	return nil, nil
}
