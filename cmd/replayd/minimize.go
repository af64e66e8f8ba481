package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/minimize"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) minimizeCommand() *cobra.Command {
	var f compareFlags
	var request host.MinimizeRequest
	var when string
	command := &cobra.Command{
		Use:   "minimize FILE -o OUT",
		Short: "Shrink a recording to the fewest inputs and steps that still fail",
		Long: `Shrink a recording to the fewest inputs and steps that still fail. The flags say what a failure is:

  --against CMD   the second build differs from the target
  --when EXPR     the expression holds at some step
  neither         the target crashes or hangs

Ctrl-C stops the search, and writes the smallest recording found so far.`,
		Example: `  replayd minimize crash.replay -o small.replay.jsonl
  replayd minimize match.replay -o small.replay --against "./mygame-old --replayd"
  replayd minimize match.replay -o small.replay --when 'state.players[id=1].health < 0'`,
		Args: recordings(1, 1),
		RunE: func(command *cobra.Command, paths []string) error {
			if when != "" {
				request.When = &when
			}
			var err error
			if request.Against, err = splitFlag("--against", f.against); err != nil {
				return err
			}
			return a.minimize(command.Context(), paths[0], request, f.targetFlags)
		},
	}
	addOutput(command, &request.Out.Path)
	addForce(command, &request.Out.Force)
	addFormat(command, &request.Out.Format)
	addWhen(command, &when)
	f.addAgainst(command)
	f.add(command)
	return command
}

func (a *app) minimize(ctx context.Context, path string, request host.MinimizeRequest, f targetFlags) error {
	result, err := withEngine(ctx, a, f, func(ctx context.Context, e *engine) (host.Minimized, error) {
		// Opening the recording builds and starts its target, so a refusal must come first.
		if err := e.PrepareOutput(ctx, &request.Out, e.requestFor(path), nil); err != nil {
			return host.Minimized{}, err
		}
		player, err := e.Open(ctx, e.requestFor(path))
		if err != nil {
			return host.Minimized{}, err
		}
		a.warnOf(path, worded(player.Info()).Warnings)
		return player.Minimize(ctx, request)
	})
	if errors.Is(err, minimize.ErrNoFailure) && request.Against == nil && request.When == nil {
		return fmt.Errorf("%w (--against or --when)", err)
	} else if err != nil {
		return err
	}
	written := struct {
		File string `json:"file"`
		host.Minimized
	}{request.Out.Path, result}
	return a.output(written, func() { a.printMinimized(request, result) })
}

func (a *app) printMinimized(request host.MinimizeRequest, result host.Minimized) {
	size := func(s minimize.Size) string {
		return plain.Count(s.Inputs, "input") + " in " + plain.Count(s.Steps, "step")
	}
	a.out.line("Wrote %s: %s, from %s, after %s.", plain.Line(request.Out.Path),
		a.out.paint(bold, size(result.Size)), size(result.Original), plain.Count(result.Runs, "run"))
	a.out.line("%s", plain.Text(result.Failure))
	a.warnOfWriting(result.Format, result.Losses, result.Warnings)
	next, flags := "bisect", []string{}
	if request.When != nil {
		next, flags = "state", []string{"--step", fmt.Sprint(result.Step)}
	} else if request.Against == nil {
		next, flags = "checksums", []string{"--show-log"}
	}
	a.next(next, []string{request.Out.Path}, append(flags, a.repeatFlags(next, ofTheInput...)...)...)
}
