package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/host"
)

func (a *app) findCommand() *cobra.Command {
	var f targetFlags
	var request host.FindRequest
	var from, to int
	command := &cobra.Command{
		Use:   "find FILE --when EXPR",
		Short: "Find the first step at which an expression holds, or a value changes",
		Long: `Find the first step at which an expression holds, or a value changes.

An expression sees step, time, checksum, inputs and state. The exit status is 1 if no step is found.`,
		Example: `  replayd find match.replay.jsonl --when 'state.bodies[id=17].y < 0'
  replayd find match.replay.jsonl --changes state.score --to 1234 --last`,
		Args: files(1),
		RunE: func(command *cobra.Command, paths []string) error {
			if request.When == "" && request.Changes == "" {
				return errors.New("find needs --when or --changes, as in --when 'state.score > 3'")
			}
			if command.Flags().Changed("from") {
				request.From = &from
			}
			if command.Flags().Changed("to") {
				request.To = &to
			}
			found, err := a.find(command.Context(), paths[0], request, f)
			if err != nil {
				return err
			}
			if a.json {
				err = a.printJSON(found)
			} else {
				a.printFound(found, request, paths[0], f)
			}
			if err == nil && found.Step == nil {
				return exitDiverged
			}
			return err
		},
	}
	f.add(command)
	command.Flags().StringVar(&request.When, "when", "", "the `condition` to look for")
	command.Flags().StringVar(&request.Changes, "changes", "", "look for a step at which this field or `expression` has a new value")
	command.Flags().IntVar(&from, "from", 0, "the first `step` to search")
	command.Flags().IntVar(&to, "to", 0, "the last `step` to search (default: the end)")
	command.Flags().BoolVar(&request.Backward, "last", false, "find the last such step")
	return command
}

func (a *app) find(ctx context.Context, path string, request host.FindRequest, f targetFlags) (host.Found, error) {
	if err := request.Validate(); err != nil {
		return host.Found{}, err
	}
	e, err := a.newEngine(ctx, f, host.Options{})
	if err != nil {
		return host.Found{}, err
	}
	defer e.Close()
	player, err := e.open(ctx, path)
	if err != nil {
		return host.Found{}, err
	}
	a.warn(player, path)
	ctx, done := a.err.withProgress(ctx)
	defer done()
	return player.Find(ctx, request)
}

func (a *app) printFound(found host.Found, request host.FindRequest, path string, f targetFlags) {
	value := func(text string) string { return plainLine(shorten(cmp.Or(text, "(missing)"), 200)) }
	switch {
	case found.Step == nil:
		a.out.line("%s in steps %d to %d", a.out.paint(bold, "Not found"), found.From, found.To)
	case request.Changes != "":
		a.out.line("%s: %s changed from %s to %s", a.out.paint(bold, "Step "+strconv.Itoa(*found.Step)), plainLine(request.Changes), value(found.Before), value(found.After))
	default:
		a.out.line("%s: %s", a.out.paint(bold, "Step "+strconv.Itoa(*found.Step)), plainLine(request.When))
	}
	for _, note := range found.Notes {
		a.out.line("%s %s", a.out.paint(yellow, "Note:"), plainLine(note))
	}
	if found.Step != nil {
		a.next(slices.Concat([]string{"state", path, "--step", strconv.Itoa(*found.Step)}, f.words())...)
	}
}
