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
		Short:   "Play a recording on the target, and print the checksum of every step as CSV",
		Example: "  replayd checksums match.replay.jsonl > linux.csv",
		Args:    recordings(1, 1),
		RunE: func(command *cobra.Command, paths []string) error {
			page, err := withPlayer(command.Context(), a, paths[0], f, wholeTimeline)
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

func wholeTimeline(ctx context.Context, player *host.Player) (host.TimelinePage, error) {
	if err := player.NoTarget(); err != nil {
		return host.TimelinePage{}, err
	}
	return player.Timeline(ctx, host.StepRange{}, math.MaxInt, nil)
}
