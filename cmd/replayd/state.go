package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/analysis/compare"
	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) stateCommand() *cobra.Command {
	var f targetFlags
	var step *int
	var recorded bool
	command := &cobra.Command{
		Use:   "state FILE --step N",
		Short: "Show the state at a step",
		Long: `Show the state at a step.

The target plays the recording up to that step. With no target, the state must be in the file.`,
		Example: "  replayd state match.replay.jsonl --step 600",
		Args:    recordings(1, 1),
		RunE: func(command *cobra.Command, paths []string) error {
			if step == nil {
				return errors.New("state needs --step, as in --step 600")
			}
			read := func(ctx context.Context, player *host.Player) (host.StateView, error) {
				if recorded {
					return player.RecordedState(*step)
				}
				return a.state(ctx, player, *step)
			}
			view, err := withPlayer(command.Context(), a, paths[0], f, read)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(view)
			}
			return a.printState(view)
		},
	}
	addStep(command, &step)
	command.Flags().BoolVar(&recorded, "recorded", false, "show the state that the file holds, and not the target's")
	f.add(command)
	return command
}

func (a *app) state(ctx context.Context, player *host.Player, step int) (host.StateView, error) {
	view, recorded, err := player.StateOnce(ctx, step)
	if err != nil {
		if _, missing := player.RecordedState(step); missing == nil && ctx.Err() == nil {
			err = fmt.Errorf("%w\n--recorded shows the state that the file holds", err)
		}
		return host.StateView{}, err
	}
	if view.Checksum != nil && recorded != nil && *view.Checksum != *recorded {
		a.err.warning(fmt.Sprintf("the target differs from the recording, whose checksum of step %d is %s",
			step, recorded))
	}
	return view, nil
}

func (a *app) printState(view host.StateView) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, view.State, "", "  "); err != nil {
		return err
	}
	heading := fmt.Sprintf("Step %d", view.Step)
	if view.StateFrom == compare.Recorded {
		heading += ", as recorded"
	}
	if view.Checksum != nil {
		heading += ", checksum " + view.Checksum.String()
	}
	a.out.line("%s\n%s", a.out.paint(bold, heading), plain.Text(indented.String()))
	return nil
}
