package main

import (
	"bufio"
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/internal/host"
)

func (a *app) checksumsCommand() *cobra.Command {
	var f targetFlags
	command := &cobra.Command{
		Use:     "checksums FILE",
		Short:   "Run a recording, and print the checksum of every step as CSV",
		Example: "  replayd checksums match.replay.jsonl > linux.csv",
		Args:    files(1),
		RunE: func(command *cobra.Command, paths []string) error {
			page, err := a.checksums(command.Context(), paths[0], f)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(map[string]any{"firstStep": page.From, "checksums": page.Checksums})
			}
			out := bufio.NewWriter(a.out.file)
			// A bufio.Writer keeps its first error for Flush.
			_, _ = fmt.Fprintln(out, "step,checksum")
			for i, checksum := range page.Checksums {
				_, _ = fmt.Fprintf(out, "%d,%s\n", page.From+i, checksum)
			}
			return out.Flush()
		},
	}
	f.add(command)
	return command
}

func (a *app) checksums(ctx context.Context, path string, f targetFlags) (host.TimelinePage, error) {
	e, err := a.newEngine(ctx, f, host.Options{})
	if err != nil {
		return host.TimelinePage{}, err
	}
	defer e.Close()
	player, err := e.open(ctx, path)
	if err == nil {
		err = player.NoTarget()
	}
	if err != nil {
		return host.TimelinePage{}, err
	}
	a.warn(player, path)
	ctx, done := a.err.withProgress(ctx)
	defer done()
	return player.Timeline(ctx, host.StepRange{}, math.MaxInt, nil)
}
