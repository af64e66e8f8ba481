package main

import (
	"fmt"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replayd/replayd/sim/arena"
	"github.com/replayd/replayd/sim/process"
)

func arenaCommand() *cobra.Command {
	var help strings.Builder
	help.WriteString("Run the built-in game as a target, for --target or --against.\n\nIts faults are:\n\n")
	for _, fault := range arena.Faults() {
		fmt.Fprintf(&help, "  %-20s %s\n", fault.Name, fault.Description)
	}
	var names []string
	command := &cobra.Command{
		Use:         "arena",
		Short:       "Run the built-in game as a target, with faults to try replayd on",
		Long:        help.String(),
		Example:     `  replayd bisect replayd-demo/sound.replay.jsonl --against "replayd arena --fault fma@600"`,
		Args:        arguments(0),
		Annotations: speaksProtocol,
		RunE: func(*cobra.Command, []string) error {
			var faults []arena.Fault
			for _, name := range names {
				fault, err := arena.ParseFault(name)
				if err != nil {
					return err
				}
				faults = append(faults, fault)
			}
			// Serving takes no context, so signals must end it the usual way.
			signal.Reset()
			return process.Serve(arena.New(faults...))
		},
	}
	command.Flags().StringArrayVar(&names, "fault", nil,
		"switch on the fault `name[@step]`, from that step on (repeatable)")
	return command
}
