package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/host"
)

func (a *app) stateCommand() *cobra.Command {
	var f targetFlags
	var step int
	command := &cobra.Command{
		Use:     "state FILE --step N",
		Short:   "Show the state at a step",
		Example: "  replayd state match.replay.jsonl --step 600",
		Args:    files(1),
		RunE: func(command *cobra.Command, paths []string) error {
			view, err := a.state(command.Context(), paths[0], step, f)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(view)
			}
			return a.printState(view)
		},
	}
	f.add(command)
	command.Flags().IntVar(&step, "step", 0, "the `step` to show")
	cobra.CheckErr(command.MarkFlagRequired("step"))
	return command
}

func (a *app) state(ctx context.Context, path string, step int, f targetFlags) (host.StateView, error) {
	e, err := a.newEngine(ctx, f, host.Options{})
	if err != nil {
		return host.StateView{}, err
	}
	defer e.Close()
	player, err := e.open(ctx, path)
	if err != nil {
		return host.StateView{}, err
	}
	a.warn(player, path)
	ctx, done := a.err.withProgress(ctx)
	defer done()
	if _, err := player.Seek(ctx, step, false); err != nil {
		return host.StateView{}, err
	}
	sums, err := player.Checksum(ctx)
	if err == nil && sums.Checksum != nil && sums.Recorded != nil && *sums.Checksum != *sums.Recorded {
		a.err.line("%s the target has left the recording: the recorded checksum of step %d is %s", a.err.paint(yellow, "warning:"), step, sums.Recorded)
	}
	return player.State(ctx)
}

func (a *app) printState(view host.StateView) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, view.State, "", "  "); err != nil {
		return err
	}
	heading := fmt.Sprintf("Step %d", view.Step)
	if view.Recorded {
		heading += ", as recorded"
	}
	if view.Checksum != nil {
		heading += ", checksum " + view.Checksum.String()
	}
	a.out.line("%s\n%s", a.out.paint(bold, heading), plainText(indented.String()))
	return nil
}
