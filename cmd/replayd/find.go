package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/base/plain"
	"github.com/replayd/replayd/internal/host"
)

func (a *app) findCommand() *cobra.Command {
	var f targetFlags
	var request host.FindRequest
	command := &cobra.Command{
		Use:   "find FILE --when EXPR",
		Short: "Find the first step at which an expression holds, or a value changes",
		Long: `Find the first step at which an expression holds, or a value changes.

An expression can use step, time, checksum, inputs and state. The exit status is 1 if no step is found.`,
		Example: `  replayd find match.replay.jsonl --when 'state.bodies[id=17].y < 0'
  replayd find match.replay.jsonl --changes state.score --to 1234 --last`,
		Args: recordings(1, 1),
		RunE: func(command *cobra.Command, paths []string) error {
			if request.When == "" && request.Changes == "" {
				return errors.New("find needs --when or --changes, as in --when 'state.score > 3'")
			}
			if err := request.Validate(); err != nil {
				return err
			}
			find := func(ctx context.Context, player *host.Player) (host.Found, error) {
				return player.Find(ctx, request)
			}
			found, err := withPlayer(command.Context(), a, paths[0], f, find)
			if err != nil {
				return err
			}
			err = a.output(found, func() { a.printFound(found, request, paths[0]) })
			if err == nil && found.Step == nil {
				return exitDiverged
			}
			return err
		},
	}
	f.add(command)
	addLogReading(command, &f.read)
	addWhen(command, &request.When)
	command.Flags().StringVar(&request.Changes, "changes", "",
		"look for a step at which this field or `expression` has a new value")
	addRange(command, &request.From, &request.To)
	command.Flags().BoolVar(&request.Backward, "last", false, "find the last such step, not the first")
	return command
}

func (a *app) printFound(found host.Found, request host.FindRequest, path string) {
	value := func(text string) string { return plain.Line(plain.Cut(cmp.Or(text, missing), 199)) }
	switch {
	case found.Step == nil:
		a.out.line("%s in steps %d to %d", a.out.paint(bold, "Not found"), found.From, found.To)
	case request.Changes != "":
		a.out.line("%s: %s changed from %s to %s", a.out.paint(bold, "Step "+strconv.Itoa(*found.Step)),
			plain.Line(request.Changes), value(found.Before), value(found.After))
	default:
		a.out.line("%s: %s", a.out.paint(bold, "Step "+strconv.Itoa(*found.Step)), plain.Line(request.When))
	}
	for _, note := range found.Notes {
		a.out.note(plain.Line(note))
	}
	if found.Step != nil {
		step := []string{"--step", strconv.Itoa(*found.Step)}
		a.next("state", []string{path}, append(step, a.repeatFlags("state")...)...)
	}
}
