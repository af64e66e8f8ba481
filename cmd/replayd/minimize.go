package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/host"
	"github.com/replayd/replayd/internal/minimize"
)

func (a *app) minimizeCommand() *cobra.Command {
	var f compareFlags
	var request host.MinimizeRequest
	var when string
	command := &cobra.Command{
		Use:   "minimize FILE -o OUT",
		Short: "Shrink a recording to the fewest inputs and steps that still fail",
		Long: `Shrink a recording to the fewest inputs and steps that still fail: two builds differ (--against),
an expression holds (--when), or with neither, the target crashes or hangs. Ctrl-C writes the best so far.`,
		Example: `  replayd minimize crash.replay -o small.replay.jsonl
  replayd minimize match.replay -o small.replay --against "./mygame-old --replayd"
  replayd minimize match.replay -o small.replay --when 'state.players[id=1].health < 0'`,
		Args: files(1),
		RunE: func(command *cobra.Command, paths []string) error {
			if request.Out.Path == "" || request.Out.Path == "-" {
				return errors.New("-o must name a file")
			}
			if command.Flags().Changed("when") {
				request.When = &when
			}
			result, err := a.minimize(command.Context(), paths[0], request, f)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(struct {
					File string `json:"file"`
					host.Minimized
				}{request.Out.Path, result})
			}
			a.printMinimized(request, result, f)
			return nil
		},
	}
	command.Flags().StringVarP(&request.Out.Path, "output", "o", "", "the `file` to write")
	_ = command.MarkFlagRequired("output") // The flag exists.
	addFormatFlag(command, &request.Out.Format)
	command.Flags().StringVar(&when, "when", "", "the failure is that this `expression` holds at some step")
	command.Flags().StringVar(&f.against, "against", "", "the failure is that the build this `command` starts differs from the target")
	f.targetFlags.add(command)
	return command
}

func (a *app) minimize(ctx context.Context, path string, request host.MinimizeRequest, f compareFlags) (host.Minimized, error) {
	e, err := a.newEngine(ctx, f.targetFlags, host.Options{})
	if err != nil {
		return host.Minimized{}, err
	}
	defer e.Close()
	player, comparison, err := e.openSides(ctx, []string{path}, f)
	if err != nil {
		return host.Minimized{}, err
	}
	a.warn(player, path)
	request.Against = comparison.Against
	ctx, done := a.err.withProgress(ctx)
	defer done()
	return player.Minimize(ctx, request)
}

func (a *app) printMinimized(request host.MinimizeRequest, result host.Minimized, f compareFlags) {
	size := func(s minimize.Size) string { return counted(s.Inputs, "input") + " in " + counted(s.Steps, "step") }
	a.out.line("Wrote %s: %s, from %s, after %s.", plainLine(request.Out.Path), a.out.paint(bold, size(result.Size)), size(result.Original), counted(result.Runs, "run"))
	a.out.line("%s", plainText(result.Failure))
	written := host.Written{Format: result.Format, Losses: result.Losses}
	written.Warnings = result.Warnings
	a.printWritten("", written)
	next := []string{"bisect", request.Out.Path}
	if request.When != nil {
		next = []string{"state", request.Out.Path, "--step", fmt.Sprint(result.Step)}
	} else if f.against == "" {
		next = []string{"checksums", request.Out.Path, "--show-log"}
	}
	// The result is of the target's present version, in a format that needs no help.
	f.ignoreVersion, f.read = false, readFlags{}
	a.next(slices.Concat(next, f.words())...)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
